package waybill.durable.queue;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import waybill.durable.db.Columns;
import waybill.durable.db.Row;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** Counts of runs by flow and hour. A transaction adds up its own, and writes them once. */
public final class RunCounts implements Sql.Deferred {
  public static final String STARTED = "started";

  /** So many runs of a flow started, or ended in one state, in the hour that starts then. */
  public record Count(String flow, Instant hour, String event, long runs) {}

  private record Key(String flow, Instant hour, String event) {}

  private static final SetWrite<Map.Entry<Key, Long>> ADD =
      new Columns<Map.Entry<Key, Long>>("tally")
          .text("flow", count -> count.getKey().flow)
          .time("hour_start", count -> count.getKey().hour)
          .text("event", count -> count.getKey().event)
          .asKey()
          .number("runs", Map.Entry::getValue)
          .upsert("runs = tally.runs + excluded.runs");

  /** Sorted, so that two nodes lock the rows in the same order. */
  private final Map<Key, Long> added =
      new TreeMap<>(
          Comparator.comparing(Key::flow).thenComparing(Key::hour).thenComparing(Key::event));

  private RunCounts() {}

  static void add(Sql sql, String flow, Instant time, String event) {
    sql.deferred(RunCounts.class, RunCounts::new)
        .added
        .merge(new Key(flow, time.truncatedTo(ChronoUnit.HOURS), event), 1L, Long::sum);
  }

  @Override
  public void write(Sql sql) {
    sql.writeAll(ADD, List.copyOf(added.entrySet()));
  }

  public static List<Count> since(Sql sql, Instant hour) {
    return sql.list("select * from tally where hour_start >= ?", RunCounts::count, hour);
  }

  /** Gives the counts over all time. The hour of each is the first in which it counted a run. */
  public static List<Count> totals(Sql sql) {
    return sql.list(
        "select flow, min(hour_start) as hour_start, event, sum(runs) as runs from tally group by flow, event",
        RunCounts::count);
  }

  private static Count count(Row row) {
    return new Count(
        row.text("flow"), row.time("hour_start"), row.text("event"), row.number("runs"));
  }
}
