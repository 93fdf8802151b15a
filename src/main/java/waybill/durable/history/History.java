package waybill.durable.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;
import waybill.durable.queue.Lane;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunDescription;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.SlicedVariables;
import waybill.durable.queue.WakeUpKind;

/** Reads runs for people and callers. Nothing here changes anything. */
public final class History {
  /** A run's state as people see it: an unfinished run is held or pending. */
  public static final List<String> STATES =
      List.of("pending", "held", "done", "failed", "cancelled");

  /**
   * A run's queue rows are looked up step by step. With a join, a plan that PostgreSQL made for an
   * empty queue would read the whole queue for each run.
   */
  static final String HELD =
      "(select count(*) from step where step.run_id = run.id and (select pending.state from pending where step_id = step.id) = 'held') > 0";

  static final String SELECT =
      "select id, flow, run_key, label, digest, caller, sender, subject, state, received_at,"
          + " created_at, ended_at,"
          + " coalesce(cause, (select min((select pending.cause from pending where step_id = step.id))"
          + " from step where step.run_id = run.id)) as cause, "
          + HELD
          + " as held, "
          + RunDescription.TITLE.of("run.id")
          + " as title, "
          + RunDescription.OUTCOME.of("run.id")
          + " as outcome from run";

  /** A run, without its steps. */
  public record Run(
      long id,
      String flow,
      RunOrigin origin,
      String state,
      Instant createdAt,
      @Nullable Instant endedAt,
      @Nullable String cause,
      @Nullable String title,
      @Nullable String outcome) {}

  /**
   * A step. Its state is {@code ended} once it is no longer in the queue.
   *
   * @param waitsFor in a person's words, unless it waits only for a time or a destination
   * @param handedOffBy the id of the step that has handed it off, or 0
   * @param size of its body and variables together
   */
  public record Step(
      long id,
      String name,
      String state,
      @Nullable Instant dueAt,
      @Nullable String waitsFor,
      @Nullable String cause,
      boolean undoing,
      long handedOffBy,
      long size) {}

  /** One try of a step, with its calls as JSON. */
  public record Try(
      long id,
      long stepId,
      int number,
      Instant startedAt,
      Instant endedAt,
      String outcome,
      @Nullable String cause,
      String calls) {}

  private History() {}

  public static Optional<Run> run(Sql sql, long id) {
    return sql.first(SELECT + " where id = ?", History::run, id);
  }

  /** Those of the runs that exist, newest first. */
  public static List<Run> runs(Sql sql, Collection<Long> ids) {
    return sql.list(
        SELECT + " where id = any(?) order by id + 0 desc", History::run, Sql.ids(ids.stream()));
  }

  /**
   * Keeps one entry for each run. A run that changes between two queries can be in the results of
   * both, and the later entry is the one that is kept.
   */
  public static Stream<Run> eachOnce(Stream<Run> runs) {
    return runs
        .collect(toMap(Run::id, run -> run, (earlier, later) -> later, LinkedHashMap::new))
        .values()
        .stream();
  }

  public static List<Step> steps(Sql sql, long runId) {
    return sql.list(
        "select id, step.name, state, due_at, cause, undoing, body_size + "
            + SlicedVariables.SIZE
            + " as total, (select from_step from hand_off where hand_off.step_id = step.id) as from_step,"
            + " (select wake_on from waiter where waiter.step_id = step.id) as wake_on from step"
            + " left join pending on step_id = id where step.run_id = ? order by id",
        row -> {
          String state = requireNonNullElse(row.textOrNull("state"), "ended");
          return new Step(
              row.number("id"),
              row.text("name"),
              state.equals(Lane.BULK.stored()) ? Lane.NEW.stored() : state,
              state.equals("running") ? null : row.timeOrNull("due_at"),
              Optional.ofNullable(row.textOrNull("wake_on"))
                  .flatMap(WakeUpKind::describe)
                  .orElse(null),
              row.textOrNull("cause"),
              row.flag("undoing"),
              row.number("from_step"),
              row.number("total"));
        },
        runId);
  }

  /** Those of the runs that have not ended, and are not being cancelled or undone. */
  public static Set<Long> active(Sql sql, Collection<Long> ids) {
    return Set.copyOf(
        sql.list(
            "select id from run where id = any(?) and state = 'active'",
            row -> row.number("id"),
            Sql.ids(ids.stream())));
  }

  /** The run that has started this one. */
  public static Optional<Long> startedBy(Sql sql, long runId) {
    return sql.first(
        "select started_by from run_link where run_id = ?", row -> row.number("started_by"), runId);
  }

  /** How many runs this one has started. */
  public static int startedRuns(Sql sql, long runId) {
    return sql.count("select count(*) as n from run_link where started_by = ?", runId);
  }

  /**
   * Gives {@code done} or {@code failed} by step id, for each step that ended in one of these ways.
   */
  public static Map<Long, String> endings(Sql sql, long runId) {
    return sql.soonBy(
            "step_id",
            "select step_id, min(outcome) as ending from attempt where run_id = ? and outcome in ('done', 'failed') group by step_id",
            row -> row.text("ending"),
            runId)
        .get();
  }

  /** The run's attempts, newest first, from below the given id. */
  public static List<Try> attempts(Sql sql, long runId, long before, int most) {
    return sql.list(
        "select * from attempt where run_id = ? and id < ? order by id desc limit ?",
        row ->
            new Try(
                row.number("id"),
                row.number("step_id"),
                row.count("ordinal"),
                row.time("started_at"),
                row.time("ended_at"),
                row.text("outcome"),
                row.textOrNull("cause"),
                row.text("calls")),
        runId,
        before,
        most);
  }

  /** The body that a finished run's last step ended with. */
  public static Optional<Payload> result(Sql sql, long runId) {
    return sql.first(
        "select result_type, result from run where id = ? and result is not null",
        row ->
            new Payload(
                Payload.Form.BYTES,
                row.textOrNull("result_type"),
                requireNonNull(row.bytesOrNull("result")),
                "{}"),
        runId);
  }

  static Run run(Row row) {
    Instant endedAt = row.timeOrNull("ended_at");
    String unfinished = row.flag("held") ? "held" : "pending";
    return new Run(
        row.number("id"),
        row.text("flow"),
        RunOrigin.from(row),
        endedAt == null ? unfinished : row.text("state"),
        row.time("created_at"),
        endedAt,
        row.textOrNull("cause"),
        row.textOrNull("title"),
        row.textOrNull("outcome"));
  }
}
