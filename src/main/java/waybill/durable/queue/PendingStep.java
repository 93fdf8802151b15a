package waybill.durable.queue;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/** A row of the queue: a step that is not finished. */
public record PendingStep(long stepId, String state, boolean undoing, @Nullable String cause) {
  /**
   * The SQL that selects from a run's unfinished steps. The caller appends the run's id. The join
   * is an outer one only so that H2 keeps its order.
   */
  public static final String OF_RUN =
      " from step left join pending on step_id = step.id where step_id is not null and step.run_id = ";

  static List<PendingStep> of(Sql sql, long runId) {
    return sql.list(
        "select step_id, state, undoing, cause" + OF_RUN + "?",
        row ->
            new PendingStep(
                row.number("step_id"),
                row.text("state"),
                row.flag("undoing"),
                row.textOrNull("cause")),
        runId);
  }

  /**
   * Queues the query for those of the runs that have at most so many unfinished steps. It looks at
   * the newest steps first, so that a run of many branches is not read through each time.
   */
  static Supplier<List<Long>> runsWithAtMost(Sql sql, int steps, List<Long> runIds) {
    return sql.soon(
        "select id from run where id = any(?) and (select step.id"
            + OF_RUN
            + "run.id order by step.run_id desc, step.id desc limit 1 offset ?) is null",
        row -> row.number("id"),
        Sql.ids(runIds.stream()),
        steps);
  }

  static boolean anyOf(Sql sql, long runId) {
    return runsWithAtMost(sql, 0, List.of(runId)).get().isEmpty();
  }

  boolean isRunning() {
    return state.equals("running");
  }

  /** Takes the step off the queue. False if it is running by now. */
  boolean drop(Sql sql) {
    boolean dropped =
        sql.update("delete from pending where step_id = ? and state <> 'running'", stepId) > 0;
    if (dropped) {
      tidyAfter(sql, List.of(stepId));
    }
    return dropped;
  }

  /** Removes what steps had beside their rows, which were taken off the queue unfinished. */
  static void tidyAfter(Sql sql, List<Long> stepIds) {
    WakeUps.forget(sql, stepIds);
    JournalRows.discard(sql, stepIds);
  }

  /** The names of all unfinished steps. */
  public static List<String> names(Sql sql) {
    return sql.distinct("name", "pending");
  }

  /** The runs that have a held step, newest first. */
  public static SortedSet<Long> heldRuns(Sql sql) {
    SortedSet<Long> runs = new TreeSet<>(Comparator.reverseOrder());
    for (String name : names(sql)) {
      runs.addAll(
          sql.list(
              "select run_id from pending where name = ? and state = 'held'",
              row -> row.number("run_id"),
              name));
    }
    return runs;
  }

  /**
   * Some runs whose steps are failing. It looks only at the first steps of each name, so a long
   * queue costs nothing.
   */
  public static Set<Long> failingRuns(Sql sql, int mostOfEach) {
    Set<Long> runs = new TreeSet<>();
    for (String name : names(sql)) {
      for (String state : List.of("retrying", "waiting")) {
        runs.addAll(
            sql.list(
                "select run_id from (select run_id, cause from pending where name = ? and state = ? order by name, state, due_at limit ?) as some_steps where cause is not null",
                row -> row.number("run_id"),
                name,
                state,
                mostOfEach));
      }
    }
    return runs;
  }

  /** Whether a step of that name is unfinished after a failure. */
  public static boolean isFailing(Sql sql, String name) {
    return sql.exists("select 1 from pending where name = ? and cause is not null limit 1", name);
  }

  /** Like {@link #isFailing}, but held steps do not count. */
  public static boolean isRetrying(Sql sql, String name) {
    return sql.exists(
        "select 1 from pending where name = ? and cause is not null and state <> 'held' limit 1",
        name);
  }

  /**
   * Gives the ids of the given steps that are still waiting and became due between the two times. A
   * step that was parked because its flow is paused has no due time, and is left out. With {@code
   * orClaimed}, running steps count too.
   */
  public static List<Long> woken(
      Sql sql, List<Long> stepIds, Instant from, Instant until, boolean orClaimed) {
    return sql.list(
        "select step_id from pending where step_id = any(?)"
            + " and ((state = 'waiting' and due_at between ? and ?) or (state = 'running' and ?))",
        row -> row.number("step_id"),
        Sql.ids(stepIds.stream()),
        from,
        until,
        orClaimed);
  }
}
