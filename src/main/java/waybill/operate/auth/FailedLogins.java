package waybill.operate.auth;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import waybill.base.HttpProblem;

/** Slows the guessing of a password: ten failures from one address shut it out for a minute. */
final class FailedLogins {
  private static final int MOST_FAILURES = 10;
  private static final Duration WINDOW = Duration.ofMinutes(1);

  private record Failures(int count, Instant since) {}

  private final Clock clock;
  private final Map<String, Failures> byAddress = new HashMap<>();

  FailedLogins(Clock clock) {
    this.clock = clock;
  }

  synchronized boolean attempt(String address, BooleanSupplier login) {
    Instant now = clock.instant();
    byAddress
        .values()
        .removeIf(failures -> Duration.between(failures.since(), now).abs().compareTo(WINDOW) > 0);
    Failures before = byAddress.getOrDefault(address, new Failures(0, now));
    if (before.count() >= MOST_FAILURES) {
      throw new HttpProblem(429, "Too many failed logins. Try again in a minute.");
    }
    boolean right = login.getAsBoolean();
    if (!right) {
      byAddress.put(address, new Failures(before.count() + 1, before.since()));
    }
    return right;
  }
}
