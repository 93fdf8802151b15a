package waybill.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import waybill.app.cases.MovableClock;

/** A clock that begins at the real time, and stands still until a test moves it. */
public final class TestClock extends MovableClock {
  public TestClock() {
    super(Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }

  public synchronized void advance(Duration time) {
    set(instant().plus(time));
  }
}
