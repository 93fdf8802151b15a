package waybill.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Everything that an attempt leaves behind.
 *
 * @param calls a JSON array of its calls to the outside, secrets removed
 * @param memo for the step's next attempt
 */
public record Report(Outcome outcome, Instant startedAt, String calls, @Nullable String memo) {
  public static final String NO_CALLS = "[]";
}
