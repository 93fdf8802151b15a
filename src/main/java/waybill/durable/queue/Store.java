package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import waybill.durable.db.Database;

/** The database and the statements that work on it, on one clock. */
public record Store(
    Database db,
    Clock clock,
    Runs runs,
    Steps steps,
    Signals signals,
    SentSignals sentSignals,
    Claims claims,
    Completions completions,
    Pauses pauses,
    Problems problems,
    UndoStack undos,
    FlowTraits flows,
    RunListeners listeners) {

  public static Store on(Database db, Clock clock) {
    FlowTraits flows = new FlowTraits();
    Problems problems = new Problems(flows);
    UndoStack undos = new UndoStack(clock);
    Signals signals = new Signals(clock);
    SentSignals sent = new SentSignals(clock, signals);
    Steps steps = new Steps(clock, undos, signals);
    Pauses pauses = new Pauses(signals);
    RunListeners listeners = new RunListeners();
    Runs runs = new Runs(clock, steps, signals, problems, undos, listeners);

    return new Store(
        db,
        clock,
        runs,
        steps,
        signals,
        sent,
        new Claims(clock, signals, pauses, problems),
        new Completions(new Attempts(clock, signals, problems, undos), steps, runs, signals, sent),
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
