package waybill.durable.queue;

import java.util.List;

/** Outcomes as the store's tests need them. */
final class Outcomes {
  private Outcomes() {}

  static AttemptOutcome done(List<NewStep> handOffs, List<NewRun> newRuns, Payload result) {
    return new AttemptOutcome.Done(
        handOffs, newRuns, List.of(), List.of(), List.of(), result, result);
  }
}
