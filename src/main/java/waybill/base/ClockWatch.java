package waybill.base;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Notices that the clock was set back, which would delay all that waits for a stored time. */
public final class ClockWatch {
  private static final Logger LOG = Logger.getLogger(ClockWatch.class);
  private static final Duration TOLERANCE = Duration.ofSeconds(5);

  /** The clock showed one time, and now shows an earlier one. */
  public record SetBack(Instant from, Instant to) {
    public long seconds() {
      return Duration.between(to, from).toSeconds();
    }
  }

  private final List<Consumer<SetBack>> listeners;
  private volatile Instant latest = Instant.EPOCH;

  /**
   * Creates the watch. If a listener throws, the next round calls the listeners again, including
   * those that have already been told.
   */
  public ClockWatch(List<Consumer<SetBack>> listeners) {
    this.listeners = listeners;
  }

  /**
   * Takes the latest time in the database, which reveals a clock that was set back while Waybill
   * was stopped. It must be read before any new work is stored.
   */
  public void resumeFrom(Instant latestStored) {
    latest = latestStored;
  }

  public Optional<Instant> tend(Instant now) {
    Instant before = latest;
    if (now.plus(TOLERANCE).isBefore(before)) {
      SetBack change = new SetBack(before, now);
      listeners.forEach(listener -> listener.accept(change));
      LOG.warnf(
          "The clock was set back by %d s, so retries and probes are moved with it",
          change.seconds());
    }
    latest = now;
    return Optional.empty();
  }
}
