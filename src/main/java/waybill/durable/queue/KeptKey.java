package waybill.durable.queue;

import java.util.List;
import waybill.durable.db.Sql;

/**
 * The idempotency key of a call that may have arrived. It is kept when the run is restarted from
 * its input, so that the call is repeated with the same key.
 */
public record KeptKey(String key, String content, String site, String routes) {
  static boolean anyIn(Sql sql, long stepId) {
    return sql.exists(
        "select 1 from journal where step_id = ? and state = 'unclear' and call_key is not null",
        stepId);
  }

  static void keep(Sql sql, long runId, long stepId) {
    sql.update(
        "insert into kept_key select ?, call_key, content, site, routes from journal"
            + " where step_id = ? and state = 'unclear' and call_key is not null",
        runId,
        stepId);
  }

  public static List<KeptKey> of(Sql sql, long runId) {
    return sql.list(
        "select * from kept_key where run_id = ?",
        row ->
            new KeptKey(
                row.text("call_key"), row.text("content"), row.text("site"), row.text("routes")),
        runId);
  }

  /** Removes the kept key, once the new step's journal has taken it over. */
  public void remove(Sql sql, long runId) {
    sql.update("delete from kept_key where run_id = ? and call_key = ?", runId, key);
  }
}
