package waybill.store;

import java.time.Clock;
import java.time.Instant;

/** The database and the statements that work on it, on one clock. */
public record Store(
    Database db,
    Clock clock,
    Runs runs,
    Steps steps,
    Claims claims,
    Completions completions,
    Pauses pauses,
    Problems problems,
    UndoStack undos,
    History history) {

  public static Store on(Database db, Clock clock) {
    Problems problems = new Problems();
    UndoStack undos = new UndoStack(clock);
    Steps steps = new Steps(clock, problems, undos);
    Pauses pauses = new Pauses(steps);
    Runs runs = new Runs(clock, steps, problems, undos);
    return new Store(
        db,
        clock,
        runs,
        steps,
        new Claims(clock, steps, pauses, problems),
        new Completions(clock, steps, runs, problems, undos),
        pauses,
        problems,
        undos,
        new History());
  }

  public Instant now() {
    return clock.instant();
  }
}
