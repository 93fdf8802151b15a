package waybill.durable.queue;

/** An attempt that has ended. */
public record Ending(Claim claim, AttemptReport report) {
  /** Whether the step leaves the queue. */
  boolean finishesStep() {
    return report.outcome() instanceof AttemptOutcome.Done
        || report.outcome() instanceof AttemptOutcome.Kept;
  }

  boolean stopsItsRun() {
    return report.outcome() instanceof AttemptOutcome.Failed
        || report.outcome() instanceof AttemptOutcome.Kept;
  }

  /** Whether the step is done, and has no step to follow it. */
  boolean endsItsLine() {
    return report.outcome() instanceof AttemptOutcome.Done && handOffs() == 0;
  }

  int handOffs() {
    return report.outcome() instanceof AttemptOutcome.Done done ? done.handOffs().size() : 0;
  }
}
