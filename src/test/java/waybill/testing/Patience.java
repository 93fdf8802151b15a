package waybill.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what must happen. The limit only ends a failing test; no test measures speed. */
public final class Patience {
  private Patience() {}

  /** Long enough for the largest test on a share of one core. */
  static Duration limit() {
    return Duration.ofSeconds(Long.getLong("patience", 300));
  }

  public static void eventually(ThrowingRunnable assertion) {
    waiting().untilAsserted(assertion);
  }

  /**
   * The same, trying again after that kind of exception too. Any other ends the wait at once. It
   * asks less often, to leave the processor to the process or browser that is starting.
   */
  public static void eventuallyDespite(
      Class<? extends Exception> passing, ThrowingRunnable assertion) {
    waiting()
        .pollInterval(Duration.ofMillis(100))
        .ignoreExceptionsInstanceOf(passing)
        .untilAsserted(assertion);
  }

  private static ConditionFactory waiting() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(15))
        .atMost(limit());
  }
}
