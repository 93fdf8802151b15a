package waybill.durable.journal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import waybill.base.Digest;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Lane;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;

/** What an attempt hands on if it ends as done: steps of its run, other runs, and signals. */
final class HandedOn {
  /** More than this many steps and runs are a bulk, which must not delay other work. */
  private static final int MOST_BEFORE_BULK = 20;

  final List<NewStep> steps = new ArrayList<>();
  final List<NewRun> runs = new ArrayList<>();
  final List<NewSignal> signals = new ArrayList<>();

  private final Map<Long, Integer> alike = new HashMap<>();

  /**
   * Adds a step that is handed off at that site. Equal items of a split are told apart by their
   * count.
   */
  void add(Claim from, NewStep step, String site) {
    int count = alike.merge(Digest.number(site), 1, Integer::sum);
    steps.add(step.withLineage(Digest.number(Digest.of(from.lineage() + " " + count, site))));
  }

  boolean isEmpty() {
    return steps.isEmpty() && runs.isEmpty() && signals.isEmpty();
  }

  boolean hasTwoJoins() {
    return steps.size() > 1 && steps.stream().filter(NewStep::isJoin).count() > 1;
  }

  /** All that follows from a step of a bulk belongs to that bulk. */
  AttemptOutcome.Done done(Claim claim, Payload result, Payload body) {
    if (claim.lane() == Lane.BULK || steps.size() + runs.size() > MOST_BEFORE_BULK) {
      steps.replaceAll(NewStep::inBulk);
      runs.replaceAll(NewRun::inBulk);
    }
    return new AttemptOutcome.Done(
        List.copyOf(steps), List.copyOf(runs), List.copyOf(signals), result, body);
  }
}
