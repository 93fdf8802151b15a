package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import waybill.durable.db.Database;

/** The database and the statements that work on it, on one clock. */
public record Store(
    Database db,
    Clock clock,
    RunLifecycle runs,
    StepStore steps,
    WakeUps wakeUps,
    SentSignals sentSignals,
    StepClaimer claims,
    OutcomeBatch completions,
    FlowPauses pauses,
    ProblemStore problems,
    UndoStack undos,
    FlowTraits flows,
    RunListeners listeners) {

  public static Store on(Database db, Clock clock) {
    FlowTraits flows = new FlowTraits();
    ProblemStore problems = new ProblemStore(flows);
    UndoStack undos = new UndoStack(clock);
    WakeUps wakeUps = new WakeUps(clock);
    SentSignals sent = new SentSignals(clock, wakeUps);
    StepStore steps = new StepStore(clock, undos, wakeUps);
    FlowPauses pauses = new FlowPauses(wakeUps);
    RunListeners listeners = new RunListeners();
    RunLifecycle runs = new RunLifecycle(clock, steps, wakeUps, problems, undos, listeners);

    return new Store(
        db,
        clock,
        runs,
        steps,
        wakeUps,
        sent,
        new StepClaimer(clock, wakeUps, pauses, problems),
        new OutcomeBatch(
            new AttemptRecorder(clock, wakeUps, problems, undos), steps, runs, wakeUps, sent),
        pauses,
        problems,
        undos,
        flows,
        listeners);
  }

  public Instant now() {
    return clock.instant();
  }
}
