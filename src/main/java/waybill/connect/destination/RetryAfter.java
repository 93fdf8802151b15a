package waybill.connect.destination;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.hc.client5.http.utils.DateUtils;

/** The Retry-After header: seconds, with or without a fraction, or an HTTP date. */
public final class RetryAfter {
  /** The longest wait, so that a mistaken header cannot stop a destination for years. */
  private static final Duration LONGEST = Duration.ofDays(1);

  /** The shortest wait, so that a service which keeps saying "at once" causes no busy loop. */
  private static final Duration SHORTEST = Duration.ofMillis(250);

  private RetryAfter() {}

  /**
   * How long the reply asks to wait. A date is measured from the reply's own Date, if it has one.
   */
  public static Optional<Duration> of(Reply reply, Instant now) {
    return reply
        .header("Retry-After")
        .flatMap(
            text -> {
              if (text.matches("\\d{1,12}(\\.\\d*)?|\\.\\d+")) {
                return Optional.of(
                    Duration.ofMillis((long) Math.ceil(Double.parseDouble(text) * 1000)));
              }
              Instant sent = reply.header("Date").map(DateUtils::parseStandardDate).orElse(now);
              return Optional.ofNullable(DateUtils.parseStandardDate(text))
                  .map(date -> Duration.between(sent, date));
            })
        .map(wait -> Collections.min(List.of(LONGEST, Collections.max(List.of(SHORTEST, wait)))));
  }
}
