package waybill.durable.pacing;

import java.util.Set;

/** What one call says about its destination as a whole. */
public enum CallHealth {
  /** It answered, even if only to refuse this record. */
  ALIVE,
  /** It failed in a way that one bad record could cause too. */
  DOUBTFUL,
  /** It cannot be reached, or says that it is unavailable. */
  DOWN;

  public static CallHealth of(int status) {
    if (status == 503) {
      return DOWN;
    }
    return status >= 500 || Set.of(401, 403, 408, 429).contains(status) ? DOUBTFUL : ALIVE;
  }
}
