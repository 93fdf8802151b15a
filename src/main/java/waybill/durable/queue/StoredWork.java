package waybill.durable.queue;

import java.util.List;
import waybill.durable.db.Sql;

/**
 * The unfinished work that an edit of the routes has to fit. It can be read from the schema of any
 * release.
 *
 * @param needed the runs that wait for a step, or have it as an undo
 * @param halfDone the runs whose step has made a call that must not be repeated
 */
public record StoredWork(StoredNames names, List<Runs> needed, List<Runs> halfDone) {
  /** So many runs at a step. {@code routes} is the digest of the routes that made their calls. */
  public record Runs(String step, String routes, int count) {}

  public static StoredWork read(Sql sql) {
    return new StoredWork(
        StoredNames.read(sql),
        runs(
            sql,
            "pending",
            "select name, '' as routes, count(distinct run_id) as n from (select name, run_id from pending union all select name, run_id from undo) as needed group by name"),
        runs(
            sql,
            "journal",
            "select name, routes, count(distinct run_id) as n from (select step_id, routes from journal where "
                + JournalRows.MAY_BE_DOUBLED
                + ") as made join pending on pending.step_id = made.step_id group by name, routes"));
  }

  private static List<Runs> runs(Sql sql, String table, String query) {
    return sql.hasTable(table)
        ? sql.list(query, row -> new Runs(row.text("name"), row.text("routes"), row.count("n")))
        : List.of();
  }
}
