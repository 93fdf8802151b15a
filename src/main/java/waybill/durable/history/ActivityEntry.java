package waybill.durable.history;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/** One thing that a person did. Entries are never purged. */
public record ActivityEntry(long id, Instant at, String who, String what, long runId) {
  public static void record(Sql sql, Instant at, String who, String what, @Nullable Long runId) {
    sql.later(
        0,
        "insert into activity (done_at, who, what, run_id) values (?, ?, ?, ?)",
        at,
        who,
        what,
        runId);
  }

  public static List<ActivityEntry> before(Sql sql, long id, int most) {
    return sql.list(
        "select * from activity where id < ? order by id desc limit ?",
        ActivityEntry::from,
        id,
        most);
  }

  public static List<ActivityEntry> ofRun(Sql sql, long runId) {
    return sql.list(
        "select * from activity where run_id = ? order by id", ActivityEntry::from, runId);
  }

  private static ActivityEntry from(Row row) {
    return new ActivityEntry(
        row.number("id"),
        row.time("done_at"),
        row.text("who"),
        row.text("what"),
        row.number("run_id"));
  }
}
