package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.time.Instant;
import java.util.Optional;
import waybill.durable.db.Sql;

/**
 * Where one flow's schedule stands.
 *
 * @param rule as its route wrote it
 * @param runId its newest run, or 0
 * @param busy that run has not ended
 */
public record ScheduleRow(String flow, String rule, Instant nextAt, long runId, boolean busy) {

  public static Optional<ScheduleRow> of(Sql sql, String flow) {
    return sql.first(
        "select rule, next_at, run_id, exists (select 1 from run where id = run_id and ended_at is null) as busy from schedule where flow = ?",
        row ->
            new ScheduleRow(
                flow,
                row.text("rule"),
                row.time("next_at"),
                row.number("run_id"),
                row.flag("busy")),
        flow);
  }

  /**
   * Locks the flow's row until the commit, and gives it. A missing row is created with this rule
   * and first tick.
   */
  public static ScheduleRow locked(Sql sql, String flow, String rule, Instant first) {
    if (!sql.exists(sql.locking("select 1 from schedule where flow = ?"), flow)) {
      sql.update("insert into schedule (flow, rule, next_at) values (?, ?, ?)", flow, rule, first);
    }
    return of(sql, flow).orElseThrow();
  }

  public void plan(Sql sql, String by, Instant next) {
    sql.update("update schedule set rule = ?, next_at = ? where flow = ?", by, next, flow);
  }

  /** Gives the body that the schedule's last successful run ended with, or a JSON null. */
  public JsonNode previous(Sql sql) {
    return sql.first(
            "select previous_form, previous from schedule where flow = ? and previous is not null",
            row ->
                new Payload(
                        Payload.Form.valueOf(row.text("previous_form")),
                        null,
                        requireNonNull(row.bytesOrNull("previous")),
                        "{}")
                    .asJson(),
            flow)
        .orElse(NullNode.getInstance());
  }

  /** Notes the schedule's new run, whose end will then reach {@link #runDone}. */
  public void started(Sql sql, long run) {
    WakeUps.watch(sql, run);
    sql.update("update schedule set run_id = ? where flow = ?", run, flow);
  }

  /** Keeps the run's last body for the next one, if a schedule has started it. */
  static void runDone(Sql sql, long run, Payload body, ProblemStore problems) {
    if (body.form() != Payload.Form.OVERSIZED) {
      sql.later(
          "update schedule set previous_form = ?, previous = ? where run_id = ?",
          body.form().name(),
          body.body(),
          run);
    } else if (sql.exists("select 1 from schedule where run_id = ?", run)) {
      problems.raiseForRun(
          sql,
          run,
          "its result is larger than 2 MB or cannot be stored, so the schedule's next run gets the same previous again. End the flow with its cursor alone as the body.");
    }
  }
}
