package waybill.durable.queue;

import waybill.durable.db.Sql;

/** What a route can say of its run, for the people who look for it. */
public enum RunDescription {
  /** Whom or what the run is about. */
  TITLE("run_title"),
  /** What the run has achieved. */
  OUTCOME("run_outcome");

  private final String table;

  RunDescription(String table) {
    this.table = table;
  }

  public void set(Sql sql, long runId, String text) {
    sql.later(runId, "delete from " + table + " where run_id = ?", runId);
    sql.later(runId, "insert into " + table + " values (?, ?)", runId, text);
    StaleWords.add(sql, runId);
  }

  /** Gives a subquery that selects this description for the run whose id is in that column. */
  public String of(String idColumn) {
    return "(select said from " + table + " where " + table + ".run_id = " + idColumn + ")";
  }
}
