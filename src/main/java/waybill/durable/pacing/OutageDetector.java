package waybill.durable.pacing;

import java.util.HashSet;
import java.util.Set;
import waybill.durable.queue.Claim;

/** The failures since a destination last answered, and whether they add up to an outage. */
final class OutageDetector {
  private static final int PLAIN_STEPS = 5;
  private static final int DOUBTFUL_STEPS = 20;

  private final Set<Long> plain = new HashSet<>();
  private final Set<Long> all = new HashSet<>();

  /** Records the result of a call, and gives whether the destination now counts as down. */
  synchronized boolean add(Claim claim, CallHealth health) {
    if (health == CallHealth.ALIVE) {
      plain.clear();
      all.clear();
      return false;
    }
    if (health == CallHealth.DOWN && plain.size() < PLAIN_STEPS) {
      plain.add(claim.stepId());
    }
    // A record that failed before proves nothing by failing again: it may be the record's fault.
    if (claim.attempt() == 1 && all.size() < DOUBTFUL_STEPS) {
      all.add(claim.stepId());
    }
    return plain.size() >= PLAIN_STEPS || all.size() >= DOUBTFUL_STEPS;
  }
}
