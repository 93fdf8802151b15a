package waybill.durable.queue;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import waybill.durable.db.Database;
import waybill.durable.db.Pieces;
import waybill.durable.db.Sql;

/** The names that routes start from, and what is stored under them. */
public final class StepNames {
  private static final int LOADED_SECONDS = 10;
  private static final int IDS_A_PAGE = 20_000;

  private final Database db;
  private volatile Map<String, String> firstNames = Map.of();

  StepNames(Database db) {
    this.db = db;
  }

  /** The name that the flow had before any renaming. Keys are made from it, so that they stay. */
  public String firstOf(String flow) {
    return firstNames.getOrDefault(flow, flow);
  }

  /** Stores these names, and forgets those of the flows that have ended. */
  public void adopt(Collection<String> names, Collection<String> ended) {
    firstNames =
        db.write(
            sql -> {
              sql.lock("step names");
              Set<String> known = Set.copyOf(sql.distinct("name", "step_name"));
              names.stream()
                  .distinct()
                  .filter(name -> !known.contains(name))
                  .forEach(
                      name ->
                          sql.later(
                              "insert into step_name (name, first_name) values (?, ?)",
                              name,
                              name));
              ended.forEach(name -> sql.later("delete from step_name where name = ?", name));
              return sql
                  .list(
                      "select * from step_name",
                      row -> Map.entry(row.text("name"), row.text("first_name")))
                  .stream()
                  .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
            });
  }

  /** Stores, by each step's name, a digest of the routes that its runs can reach. */
  public void describe(Map<String, String> digests) {
    db.change(
        sql -> {
          sql.lock("step names");
          digests.forEach(
              (name, digest) ->
                  sql.later(
                      "update step_name set routes = ? where name = ? and routes is distinct from ?",
                      digest,
                      name,
                      digest));
        });
  }

  /** Tells the other nodes that this one has routes for these steps. */
  public static void stillLoaded(Sql sql, Collection<String> names) {
    sql.lock("step names");
    sql.later(
        "update step_name set loaded_until = " + Sql.SECONDS_FROM_NOW + " where name = any(?)",
        LOADED_SECONDS,
        names.toArray(String[]::new));
  }

  public static Set<String> loadedOnAnyNode(Sql sql) {
    return Set.copyOf(
        sql.list(
            "select name from step_name where loaded_until > current_timestamp",
            row -> row.text("name")));
  }

  /** Waits until no node has a route for any of those steps. False if one still runs. */
  public boolean awaitUnloaded(Predicate<String> names) {
    for (int second = 0; db.read(StepNames::loadedOnAnyNode).stream().anyMatch(names); second++) {
      if (second > LOADED_SECONDS) {
        return false;
      }
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    return true;
  }

  /**
   * Moves all that is stored under a name to another. If that is cut off, it can be begun again.
   */
  public void rename(String old, String name) {
    rename("pending", "step_id", "name", "0", old, name);
    rename("undo", "step_id", "name", "coalesce(octet_length(variables), 0)", old, name);
    rename(
        "step",
        "id",
        "name",
        "coalesce(octet_length(body), 0) + octet_length(variables)",
        old,
        name);
    rename("collected_item", "id", "flow", "json_size", old, name);
    rename("run", "id", "flow", "coalesce(octet_length(result), 0)", old, name);
    rename(
        "waiter",
        "step_id",
        "wake_on",
        "0",
        WakeUpKind.RESUME.signal(old),
        WakeUpKind.RESUME.signal(name));
    new Pieces(db)
        .change(
            (sql, ids) ->
                sql.laterFor(
                    ids,
                    "update sent_signal set flows = replace(flows, ?, ?) where id = any(?)",
                    "," + old + ",",
                    "," + name + ","),
            "select id, octet_length(body) as size from sent_signal where position(? in flows) > 0",
            "," + old + ",");
    db.change(
        sql -> {
          sql.lock("step names");
          for (String table : List.of("schedule", "paused_flow", "tally")) {
            replace(sql, table, "flow", old, name);
          }
          replace(sql, "step_name", "name", old, name);
        });
  }

  private static void replace(Sql sql, String table, String column, String old, String name) {
    if (sql.exists("select 1 from " + table + " where " + column + " = ? limit 1", old)) {
      sql.update("delete from " + table + " where " + column + " = ?", name);
      sql.update("update " + table + " set " + column + " = ? where " + column + " = ?", name, old);
    }
  }

  private void rename(
      String table, String id, String column, String size, String old, String name) {
    long last =
        db.read(
                sql ->
                    sql.list(
                        "select coalesce(max(" + id + "), 0) as n from " + table,
                        row -> row.number("n")))
            .get(0);
    for (long from = 0; from <= last; from += IDS_A_PAGE) {
      // The "||" keeps the query on the index of the ids.
      new Pieces(db)
          .change(
              (sql, ids) ->
                  sql.laterFor(
                      ids,
                      "update " + table + " set " + column + " = ? where " + id + " = any(?)",
                      name),
              "select "
                  + id
                  + " as id, "
                  + size
                  + " as size from "
                  + table
                  + " where "
                  + id
                  + " between ? and ? and "
                  + column
                  + " || '' = ?",
              from,
              from + IDS_A_PAGE - 1,
              old);
    }
  }
}
