package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import waybill.durable.db.Database;

/** The database and the statements that work on it, on one clock. */
public record Store(
    Database db,
    Clock clock,
    RunStarter starts,
    RunLifecycle runs,
    StepStore steps,
    WakeUps wakeUps,
    SentSignals sentSignals,
    StepClaimer claims,
    StepLeases leases,
    QueueRound queue,
    FlowPauses pauses,
    ProblemStore problems,
    UndoStack undos,
    FlowTraits flows,
    Restores restores,
    StepNames names,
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

    Restores restores = new Restores(db, flows);
    RunStarter starts = new RunStarter(clock, steps, problems, restores);
    StepClaimer claims = new StepClaimer(clock, pauses, undos);
    OutcomeBatch outcomes =
        new OutcomeBatch(
            clock,
            new AttemptRecorder(clock, wakeUps, problems, undos),
            steps,
            starts,
            runs,
            wakeUps,
            sent);
    return new Store(
        db,
        clock,
        starts,
        runs,
        steps,
        wakeUps,
        sent,
        claims,
        new StepLeases(clock, wakeUps, problems),
        new QueueRound(db, outcomes, starts, claims),
        pauses,
        problems,
        undos,
        flows,
        restores,
        new StepNames(db),
        listeners);
  }

  public Instant now() {
    return clock.instant();
  }
}
