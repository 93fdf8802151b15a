package waybill.durable.queue;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an attempt ended. */
public sealed interface AttemptOutcome {
  /**
   * The step is finished.
   *
   * @param result the step's last body with secrets removed. The last step's result is the run's.
   * @param body the last body as the route left it, for a join or a schedule's next run
   * @param ifLast the runs that start if this was the run's last step
   */
  record Done(
      List<NewStep> handOffs,
      List<NewRun> newRuns,
      List<NewSignal> signals,
      List<CollectedItem> items,
      List<NewRun> ifLast,
      Payload result,
      Payload body)
      implements AttemptOutcome {
    boolean reachesOtherRuns() {
      return !newRuns.isEmpty() || !signals.isEmpty() || !items.isEmpty();
    }
  }

  /**
   * Try again at that time, or at the signal if it comes first.
   *
   * @param quiet whether the failure is routine, so that no problem is raised for it
   */
  record Retry(Instant at, @Nullable String signal, String cause, boolean quiet)
      implements AttemptOutcome {}

  /**
   * Go on at that time or signal. Costs no attempt.
   *
   * @param cause reported as a problem
   * @param progressed the step got somewhere, so what went wrong before is over
   */
  record Wait(
      @Nullable Instant until, @Nullable String signal, @Nullable String cause, boolean progressed)
      implements AttemptOutcome {
    public static Wait until(Instant time) {
      return new Wait(time, null, null, true);
    }
  }

  /** An undo has called run:keep, so nothing more is undone and the run ends as done. */
  record Kept(Payload result) implements AttemptOutcome {}

  /** The step needs a person. */
  record Held(String cause) implements AttemptOutcome {}

  /** The run has failed for good. */
  record Failed(String cause) implements AttemptOutcome {}
}
