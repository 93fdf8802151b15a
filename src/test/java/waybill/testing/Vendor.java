package waybill.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import waybill.durable.journal.Call;

/** A vendor API that takes so many calls in any window, and answers 429 beyond that. */
public final class Vendor extends Receiver {
  private final Deque<Instant> window = new ArrayDeque<>();
  private final int limit;
  private final Duration length;
  private int refused;

  public Vendor(Clock clock, int limit, Duration length) {
    super(clock);
    this.limit = limit;
    this.length = length;
  }

  public synchronized int refused() {
    return refused;
  }

  @Override
  public synchronized Answer normally(Call call) {
    window.removeIf(earlier -> !earlier.plus(length).isAfter(call.at()));
    if (window.size() >= limit) {
      refused++;
      return Answer.status(429, "Retry-After", "60");
    }
    window.add(call.at());
    return call.path().contains("unknown") ? Answer.status(404) : Answer.json(200, "{}");
  }
}
