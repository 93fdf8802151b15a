package waybill.durable.queue;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * Makes waiting steps due, and tells consumers of due steps. A step's {@code waiter} row changes
 * only under the lock of its queue row.
 */
public final class WakeUps {
  /** A step that waits for a signal. */
  record Waiter(long stepId, String signal) {}

  private static final SetWrite<Waiter> WAITERS =
      new Columns<Waiter>("waiter")
          .number("step_id", Waiter::stepId)
          .text("wake_on", Waiter::signal)
          .insert();

  private final Clock clock;
  private final List<Consumer<String>> dueListeners = new CopyOnWriteArrayList<>();

  WakeUps(Clock clock) {
    this.clock = clock;
  }

  /** Marks the run so that its end sends a signal. Gives false if the run has already ended. */
  public static boolean watch(Sql sql, long runId) {

    return sql.update("update run set watched = true where id = ? and ended_at is null", runId) > 0;
  }

  /** Makes the steps wait for their signals. None may be waiting for another. */
  static void await(Sql sql, List<Waiter> waiters) {
    sql.writeAll(WAITERS, waiters);
  }

  /** Ends the steps' waits for signals. */
  static void forget(Sql sql, List<Long> stepIds) {
    sql.laterFor(stepIds, "delete from waiter where step_id = any(?)");
  }

  /** Adds a listener, which gets a step name after each commit that gave such a step a due time. */
  public void onDue(Consumer<String> listener) {
    dueListeners.add(listener);
  }

  void announce(Sql sql, String name) {
    sql.afterCommit(name, () -> dueListeners.forEach(listener -> listener.accept(name)));
  }

  /** The steps that wait for the signal, oldest first, from after the given step. */
  public List<Long> awaiting(Sql sql, String signal, long after, int most) {
    return sql.list(
        "select step_id from waiter where wake_on = ? and step_id > ?"
            + " order by wake_on, step_id limit ?",
        row -> row.number("step_id"),
        signal,
        after,
        most);
  }

  /** The signals with that prefix that steps wait for. Each costs one index lookup. */
  public List<String> awaited(Sql sql, String prefix) {
    return sql.distinct("wake_on", "waiter", prefix);
  }

  /** The newest step that waits for the signal and has had no attempt, if any. */
  public List<Long> newestUntried(Sql sql, String signal) {
    return sql.list(
        "select step_id from waiter where wake_on = ?"
            + " and (select attempts from pending where pending.step_id = waiter.step_id) = 0"
            + " order by wake_on desc, step_id desc limit 1",
        row -> row.number("step_id"),
        signal);
  }

  /** Makes the oldest steps that wait for the signal due, and gives their number. */
  public int give(Sql sql, String signal, int most) {
    List<Long> waiting = awaiting(sql, signal, 0, most);
    wake(sql, signal, waiting);
    return waiting.size();
  }

  /** Makes these steps due, if they still wait for the signal. */
  public void wake(Sql sql, String signal, List<Long> stepIds) {
    if (stepIds.isEmpty()) {
      return;
    }
    Object ids = Sql.ids(stepIds.stream());
    Supplier<List<Map.Entry<Long, String>>> locked =
        sql.soon(
            sql.locking(
                "select step_id, name from pending where step_id = any(?) order by step_id"),
            row -> Map.entry(row.number("step_id"), row.text("name")),
            ids);
    Set<Long> waiting =
        Set.copyOf(
            sql.list(
                "select step_id from waiter where step_id = any(?) and wake_on || '' = ?",
                row -> row.number("step_id"),
                ids,
                signal));
    List<Long> woken = new ArrayList<>();
    for (Map.Entry<Long, String> step : locked.get()) {
      if (waiting.contains(step.getKey())) {
        woken.add(step.getKey());
        announce(sql, step.getValue());
      }
    }
    forget(sql, woken);
    sql.laterFor(woken, "update pending set due_at = ? where step_id = any(?)", clock.instant());
  }
}
