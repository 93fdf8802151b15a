package waybill.durable.queue;

import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import waybill.durable.db.Sql;

/**
 * Makes waiting steps due, and tells consumers of due steps. A step's {@code waiter} row changes
 * only under the lock of its queue row.
 */
public final class WakeUps {
  private final Clock clock;
  private final List<Consumer<String>> dueListeners = new CopyOnWriteArrayList<>();

  WakeUps(Clock clock) {
    this.clock = clock;
  }

  /** Marks the run so that its end sends a signal. Gives false if the run has already ended. */
  public static boolean watch(Sql sql, long runId) {
    sql.deferred(Watched.class, Watched::new).runs.add(runId);
    return sql.update("update run set watched = true where id = ? and ended_at is null", runId) > 0;
  }

  /**
   * Whether the run's end must send a signal. The lock keeps other transactions from marking the
   * run, but this one may have marked it since it read the row.
   */
  static boolean isWatched(Sql sql, RunLifecycle.Locked run) {
    return run.watched() || sql.deferred(Watched.class, Watched::new).runs.contains(run.id());
  }

  /** The runs that one transaction has marked. */
  private static final class Watched implements Sql.Deferred {
    private final Set<Long> runs = new HashSet<>();

    @Override
    public void write(Sql sql) {
      // Each mark was written when it was made.
    }
  }

  /** Makes the step wait for the signal. The step must not be waiting for another. */
  static void await(Sql sql, long stepId, String signal) {
    sql.later(stepId, "insert into waiter values (?, ?)", stepId, signal);
  }

  /** Ends the step's wait for a signal. */
  static void forget(Sql sql, long stepId) {
    sql.later(stepId, "delete from waiter where step_id = ?", stepId);
  }

  /** Adds a listener, which gets a step name after each commit that gave such a step a due time. */
  public void onDue(Consumer<String> listener) {
    dueListeners.add(listener);
  }

  void announce(Sql sql, String name) {
    sql.afterCommit("due:" + name, () -> dueListeners.forEach(listener -> listener.accept(name)));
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
    List<String> names = new ArrayList<>();
    String query = "select wake_on from waiter where wake_on >= ? order by wake_on limit 1";
    for (Optional<String> next = sql.first(query, row -> row.text("wake_on"), prefix);
        next.filter(name -> name.startsWith(prefix)).isPresent();
        next = sql.first(query, row -> row.text("wake_on"), next.orElseThrow() + " ")) {
      names.add(next.orElseThrow());
    }
    return names;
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
    for (Map.Entry<Long, String> step : locked.get()) {
      long id = step.getKey();
      if (waiting.contains(id)) {
        forget(sql, id);
        sql.later(id, "update pending set due_at = ? where step_id = ?", clock.instant(), id);
        announce(sql, step.getValue());
      }
    }
  }
}
