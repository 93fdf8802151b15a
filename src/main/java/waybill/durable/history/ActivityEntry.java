package waybill.durable.history;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.Row;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** One thing that a person did. Entries are never purged. */
public record ActivityEntry(long id, Instant at, String who, String what, long runId) {
  private static final SetWrite<ActivityEntry> INSERT =
      new Columns<ActivityEntry>("activity")
          .time("done_at", ActivityEntry::at)
          .text("who", ActivityEntry::who)
          .text("what", ActivityEntry::what)
          .number("run_id", entry -> entry.runId == 0 ? null : entry.runId)
          .insert();

  public static void record(Sql sql, Instant at, String who, String what, @Nullable Long runId) {
    recordForEach(sql, at, who, what, List.of(runId == null ? 0 : runId));
  }

  public static void recordForEach(
      Sql sql, Instant at, String who, String what, Collection<Long> runIds) {
    sql.writeAll(
        INSERT, runIds.stream().map(run -> new ActivityEntry(0, at, who, what, run)).toList());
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
