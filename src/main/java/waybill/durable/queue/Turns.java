package waybill.durable.queue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * Lets the runs of one line go one at a time, oldest first. A line is the runs of a flow that have
 * the same value. The run whose turn it is has the line's row in {@code run_lock}, and the first
 * steps of the others wait for the line as their signal.
 */
public record Turns(WakeUps wakeUps) {
  private static final String LOCK = "turns";
  private static final SetWrite<Map.Entry<String, Long>> TAKEN =
      new Columns<Map.Entry<String, Long>>("run_lock")
          .text("name", Map.Entry::getKey)
          .number("run_id", Map.Entry::getValue)
          .insert();

  /** Gives the first steps of new runs again, with those waiting that have a run before them. */
  static List<StepStore.Added> lineUp(Sql sql, List<StepStore.Added> firstSteps) {
    String[] lines =
        firstSteps.stream()
            .map(added -> added.step().line())
            .filter(Objects::nonNull)
            .toArray(String[]::new);
    if (lines.length == 0) {
      return firstSteps;
    }
    sql.lock(LOCK);
    Set<String> busy =
        new HashSet<>(
            sql.list(
                "select name from run_lock where name = any(?)",
                row -> row.text("name"),
                (Object) lines));
    List<Map.Entry<String, Long>> taken = new ArrayList<>();
    List<StepStore.Added> steps = new ArrayList<>();
    for (StepStore.Added added : firstSteps) {
      String line = added.step().line();
      if (line != null && !busy.add(line)) {
        steps.add(
            new StepStore.Added(
                added.id(),
                added.runId(),
                added.step().starting(new NewStep.Start.InTurn(line)),
                false,
                0));
      } else {
        steps.add(added);
        Optional.ofNullable(line).ifPresent(free -> taken.add(Map.entry(free, added.runId())));
      }
    }
    sql.writeAll(TAKEN, taken);
    sql.laterFor(
        taken.stream().map(Map.Entry::getValue).toList(),
        "update run set watched = true where id = any(?)");
    return steps;
  }

  /** The lines in which it is the run's turn. It has one at most. */
  public static List<String> heldBy(Sql sql, long runId) {
    return sql.list(
        "select name from run_lock where run_id = ? and left(name, 5) = 'turn:'",
        row -> row.text("name"),
        runId);
  }

  /**
   * Gives the run its turn if the line is free, and tells whether it has it. A run whose value has
   * changed leaves its old line.
   */
  public boolean take(Sql sql, String line, long runId) {
    WakeUps.watch(sql, runId);
    sql.lock(LOCK);
    heldBy(sql, runId).stream().filter(old -> !old.equals(line)).forEach(old -> passOn(sql, old));
    sql.update(
        "insert into run_lock select ?, ? where not exists (select 1 from run_lock where name = ?)",
        line,
        runId,
        line);
    return heldBy(sql, runId).contains(line);
  }

  void runEnded(Sql sql, long runId) {
    heldBy(sql, runId).forEach(line -> passOn(sql, line));
  }

  private void passOn(Sql sql, String line) {
    sql.lock(LOCK);
    for (List<Long> next = wakeUps.awaiting(sql, line, 0, 1);
        !next.isEmpty();
        next = wakeUps.awaiting(sql, line, next.get(0), 1)) {
      long run =
          sql.list("select run_id from step where id = ?", row -> row.number("run_id"), next.get(0))
              .get(0);
      // Another node may have cancelled the run just now.
      if (WakeUps.watch(sql, run)) {
        sql.later("update run_lock set run_id = ? where name = ?", run, line);
        wakeUps.wake(sql, line, next);
        return;
      }
    }
    sql.later("delete from run_lock where name = ?", line);
  }

  /** How many runs wait behind each of these, for those that have any. */
  public static Map<Long, Long> waitingBehind(Sql sql, Stream<Long> runIds) {
    Map<Long, Long> counts =
        sql.soonBy(
                "run_id",
                "select run_id, (select count(*) from waiter where wake_on = name) as n from run_lock where run_id = any(?) and left(name, 5) = 'turn:'",
                row -> row.number("n"),
                Sql.ids(runIds))
            .get();
    counts.values().removeIf(count -> count == 0);
    return counts;
  }
}
