package waybill.durable.journal;

import java.time.Clock;
import java.time.Duration;

/** Adds up the time that some work computes, from the moments at which it asks. */
public final class ComputeBudget {
  /** A longer gap may be a wait, a pause of the whole process, or a jump of the clock. */
  private static final long LONGEST_GAP_MILLIS = 1000;

  private final Clock clock;
  private final Duration limit;
  private long askedAt;
  private long used;

  public ComputeBudget(Clock clock, Duration limit) {
    this.clock = clock;
    this.limit = limit;
    askedAt = clock.millis();
  }

  public synchronized boolean isSpent() {
    long now = clock.millis();
    used += Math.max(0, Math.min(LONGEST_GAP_MILLIS, now - askedAt));
    askedAt = now;
    return used > limit.toMillis();
  }

  /** Leaves out the time since the last question, which the work has spent waiting. */
  synchronized void resume() {
    askedAt = clock.millis();
  }
}
