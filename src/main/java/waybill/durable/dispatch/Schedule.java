package waybill.durable.dispatch;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/**
 * When a flow starts by the clock. The console shows its {@code toString()}, which is also stored,
 * so that an edit of the schedule is noticed.
 */
public interface Schedule {
  /** The first tick of a schedule that begins now. */
  Instant first(Instant now);

  /** The first tick after now, given an earlier one. */
  Instant next(Instant tick, Instant now);

  /** Ticks a fixed time apart, from the first start on. */
  record Every(Duration period) implements Schedule {
    @Override
    public Instant first(Instant now) {
      return now;
    }

    @Override
    public Instant next(Instant tick, Instant now) {
      return tick.plus(period.multipliedBy(Duration.between(tick, now).dividedBy(period) + 1));
    }

    @Override
    public String toString() {
      return "every " + period.toString().substring(2).toLowerCase(Locale.ROOT);
    }
  }
}
