package waybill.durable.history;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Pieces;
import waybill.durable.db.Sql;
import waybill.durable.queue.SentSignals;
import waybill.durable.queue.StaleWords;
import waybill.durable.queue.Store;

/**
 * Removes the content of finished runs. Their keys stay, so a repeat is still known; unfinished
 * runs and the audit are not touched.
 */
public record Retention(Store store) {
  private static final int PAGE = 200;

  private record Step(long id, long runId, Instant createdAt, @Nullable Instant endedAt) {}

  /**
   * Removes the signals that were sent before the cutoff, and empties the runs that ended before
   * it. Steps are read oldest first, so the scan stops at the first page that passes the cutoff.
   */
  public void purge(Instant cutoff) {
    removeSignals(cutoff);
    for (List<Step> page = after(0);
        !page.isEmpty();
        page = after(page.get(page.size() - 1).id())) {
      empty(
          page.stream()
              .filter(step -> step.endedAt() != null && step.endedAt().isBefore(cutoff))
              .map(Step::runId)
              .distinct()
              .toList());
      if (page.get(page.size() - 1).createdAt().isAfter(cutoff)) {
        return;
      }
    }
  }

  /** Removes the signals that were sent by then, unless a run still needs them. */
  private void removeSignals(Instant sentBy) {
    for (long last = 0; last >= 0; ) {
      long after = last;
      List<Long> page =
          store
              .db()
              .read(
                  sql ->
                      sql.list(
                          "select id from (select id, sent_at from sent_signal where id > ? order by id limit ?) as page where sent_at <= ? order by id",
                          row -> row.number("id"),
                          after,
                          PAGE,
                          sentBy));
      removeSignals(page);
      last = page.isEmpty() ? -1 : page.get(page.size() - 1);
    }
  }

  /** Removes these signals, unless a run still needs them. */
  void removeSignals(List<Long> ids) {
    new Pieces(store.db())
        .change(
            SentSignals::removeUnneeded,
            "select id, octet_length(body) as size from sent_signal where id = any(?)",
            Sql.ids(ids.stream()));
  }

  private List<Step> after(long id) {
    return store
        .db()
        .read(
            sql ->
                sql.list(
                    "select id, run_id, created_at, (select ended_at from run where run.id = run_id) as ended_at from step where id > ? order by id limit ?",
                    row ->
                        new Step(
                            row.number("id"),
                            row.number("run_id"),
                            row.time("created_at"),
                            row.timeOrNull("ended_at")),
                    id,
                    PAGE));
  }

  /**
   * Removes all but the keys of these finished runs. Their steps go last, so a purge that was cut
   * off finds them again.
   */
  void empty(List<Long> runs) {
    if (runs.isEmpty()) {
      return;
    }
    Object ids = Sql.ids(runs.stream());
    Pieces pieces = new Pieces(store.db());
    pieces.run(
        "delete from attempt where id = any(?)",
        "select id, octet_length(calls) as size from attempt where run_id = any(?)",
        ids);
    pieces.change(
        this::emptyRows,
        "select id, coalesce(octet_length(result), 0) as size from run where id = any(?)",
        ids);
    // A run that was stopped leaves the results of its joins.
    for (long join :
        numbers(
            "select id as n from step where run_id = any(?) and exists (select 1 from branch_result where join_step = step.id)",
            ids)) {
      pieces.change(
          (sql, ordinals) ->
              sql.laterFor(
                  ordinals,
                  "delete from branch_result where join_step = ? and ordinal = any(?)",
                  join),
          "select ordinal as id, octet_length(body) as size from branch_result where join_step = ?",
          join);
    }
    numbers("select id as n from step where run_id = any(?) and body_size > ?", ids, Pieces.BYTES)
        .forEach(this::shorten);
    numbers(
            "select id as n from step where run_id = any(?) and exists (select 1 from step_part where step_id = step.id and start < 0)",
            ids)
        .forEach(this::removeSlicedVariables);
    pieces.change(
        Retention::removeSteps,
        "select id, body_size + octet_length(variables) as size from step where run_id = any(?)",
        ids);
  }

  private void emptyRows(Sql sql, List<Long> runs) {
    store.listeners().purged(sql, runs);
    sql.laterFor(runs, "delete from batch_link where batch_id = any(?)");
    for (String table :
        List.of(
            "doubted_run",
            "kept_key",
            "problem",
            "signal_cursor",
            "run_link",
            "run_lock",
            "run_title",
            "run_outcome")) {
      sql.laterFor(runs, "delete from " + table + " where run_id = any(?)");
    }
    sql.laterFor(
        runs,
        "update run set label = case when label = run_key then '' else label end, sender = null, subject = null, cause = null, result_type = null, result = null where id = any(?)");
  }

  /** Cuts a large body down from its end, so that what is left of it can always be read. */
  private void shorten(long step) {
    for (long size :
        numbers(
            "select start as n from step_part where step_id = ? and start > 0 and mod(start, ?) = 0 order by start desc",
            step,
            Pieces.BYTES)) {
      store
          .db()
          .change(
              sql -> {
                sql.later("delete from step_part where step_id = ? and start >= ?", step, size);
                sql.later("update step set body_size = ? where id = ?", size, step);
              });
    }
  }

  private void removeSlicedVariables(long step) {
    new Pieces(store.db())
        .change(
            (sql, starts) -> {
              sql.later("update step set variables = '{}' where id = ?", step);
              sql.laterFor(
                  starts, "delete from step_part where step_id = ? and start = any(?)", step);
            },
            "select start as id, octet_length(bytes) as size from step_part where step_id = ? and start < 0",
            step);
  }

  private static void removeSteps(Sql sql, List<Long> steps) {
    sql.list(
            "select distinct run_id from step where id = any(?)",
            row -> row.number("run_id"),
            Sql.ids(steps.stream()))
        .forEach(run -> StaleWords.add(sql, run));
    sql.laterFor(steps, "delete from step_part where step_id = any(?)");
    sql.laterFor(steps, "delete from hand_off where step_id = any(?)");
    sql.laterFor(steps, "delete from branch where join_step = any(?)");
    sql.laterFor(steps, "delete from step where id = any(?)");
  }

  private List<Long> numbers(String query, Object... values) {
    return store.db().read(sql -> sql.list(query, row -> row.number("n"), values));
  }
}
