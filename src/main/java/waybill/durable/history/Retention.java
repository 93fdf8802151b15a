package waybill.durable.history;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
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
      if (!page.isEmpty()) {
        store.db().change(sql -> SentSignals.removeUnneeded(sql, page));
      }
      last = page.isEmpty() ? -1 : page.get(page.size() - 1);
    }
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

  /** Removes all but the keys of these finished runs. */
  void empty(List<Long> runs) {
    if (runs.isEmpty()) {
      return;
    }
    store
        .db()
        .change(
            sql -> {
              Object ids = Sql.ids(runs.stream());
              store.listeners().purged(sql, runs);
              runs.forEach(run -> StaleWords.add(sql, run));
              for (String table : List.of("step_part", "hand_off")) {
                sql.update(
                    "delete from "
                        + table
                        + " where step_id in (select id from step where run_id = any(?))",
                    ids);
              }
              // A run that was stopped leaves rows in these two tables.
              for (String table : List.of("branch", "branch_result")) {
                sql.update(
                    "delete from "
                        + table
                        + " where join_step in (select id from step where run_id = any(?))",
                    ids);
              }
              for (String table :
                  List.of(
                      "attempt",
                      "kept_key",
                      "problem",
                      "signal_cursor",
                      "run_link",
                      "run_lock",
                      "run_title",
                      "run_outcome",
                      "step")) {
                sql.update("delete from " + table + " where run_id = any(?)", ids);
              }
              sql.update(
                  "update run set label = case when label = run_key then '' else label end, sender = null, subject = null, cause = null, result_type = null, result = null where id = any(?)",
                  ids);
            });
  }
}
