package waybill.base;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import waybill.base.settings.Settings;

/** Doubling delays up to a maximum, each shortened by up to a fifth so that retries spread out. */
public record Backoff(Duration first, Duration max) {
  public static Backoff from(Settings retry) {
    return new Backoff(
        retry.duration("first-delay", Duration.ofSeconds(10)),
        retry.duration("max-delay", Duration.ofMinutes(10)));
  }

  /** The delay after that many failures in a row. */
  public Duration after(int failures) {
    double millis =
        Math.min(first.toMillis() * Math.pow(2, failures - 1.0), (double) max.toMillis());
    return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.8, 1)));
  }
}
