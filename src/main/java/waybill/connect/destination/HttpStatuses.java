package waybill.connect.destination;

import java.util.Set;

/** What an HTTP status says of a call. */
public final class HttpStatuses {
  /**
   * A redirect may point to the result. The errors are those that a service or a gateway before it
   * may give after the work is done; 520 and 524 are Cloudflare's.
   */
  private static final Set<Integer> MAY_FOLLOW_AN_EFFECT =
      Set.of(302, 303, 500, 502, 504, 520, 524);

  private HttpStatuses() {}

  /** Whether a call that counts as failed with this HTTP status may still have had its effect. */
  public static boolean leavesDoubt(int status) {
    return status < 300 || MAY_FOLLOW_AN_EFFECT.contains(status);
  }

  /** Whether the HTTP status refuses who the caller is, as it does once a session has expired. */
  public static boolean refusesSession(int status) {
    return status == 401 || status == 403;
  }
}
