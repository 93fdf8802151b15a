package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * A hand-off to a flow that collects. It is stored by itself until it is in a batch, so its run can
 * end.
 *
 * @param origin a digest of the hand-off, which is the same if its run is made again after a
 *     restore
 * @param event the variable that marks its run as following from an event, if it has one
 */
public record CollectedItem(
    String flow,
    long runId,
    String origin,
    @Nullable String event,
    Instant receivedAt,
    Instant addedAt,
    String json) {
  public static final int LARGEST = 1 << 20;

  /** What the key of a batch's run begins with. */
  public static final String BATCH = "batch:";

  private static final SetWrite<CollectedItem> ITEMS =
      new Columns<CollectedItem>("collected_item")
          .text("flow", CollectedItem::flow)
          .number("run_id", CollectedItem::runId)
          .text("origin", CollectedItem::origin)
          .text("event", CollectedItem::event)
          .time("received_at", CollectedItem::receivedAt)
          .time("added_at", CollectedItem::addedAt)
          .count("json_size", item -> item.json.getBytes(UTF_8).length)
          .text("json_text", CollectedItem::json)
          .insert();
  private static final SetWrite<Map.Entry<Long, Long>> LINKS =
      new Columns<Map.Entry<Long, Long>>("batch_link")
          .number("batch_id", Map.Entry::getKey)
          .number("run_id", Map.Entry::getValue)
          .insert();

  /** A stored item, before it is read. */
  public record Head(long id, Instant addedAt, int size) {}

  static void addAll(Sql sql, List<CollectedItem> items) {
    sql.writeAll(ITEMS, items);
  }

  /** The flows that have items. */
  public static List<String> flows(Sql sql) {
    return sql.distinct("flow", "collected_item");
  }

  public static List<Head> oldest(Sql sql, String flow, int most) {
    return sql.list(
        "select id, added_at, json_size from collected_item where flow = ? order by flow, id limit ?",
        row -> new Head(row.number("id"), row.time("added_at"), row.count("json_size")),
        flow,
        most);
  }

  /** Removes the items, and gives them, oldest first. */
  public static List<CollectedItem> take(Sql sql, List<Long> ids) {
    List<CollectedItem> items =
        sql.list(
            "select * from collected_item where id = any(?) order by id + 0",
            row ->
                new CollectedItem(
                    row.text("flow"),
                    row.number("run_id"),
                    row.text("origin"),
                    row.textOrNull("event"),
                    row.time("received_at"),
                    row.time("added_at"),
                    row.text("json_text")),
            Sql.ids(ids.stream()));
    sql.laterFor(ids, "delete from collected_item where id = any(?)");
    return items;
  }

  public static void link(Sql sql, long batch, List<CollectedItem> items) {
    sql.writeAll(
        LINKS, items.stream().map(item -> Map.entry(batch, item.runId)).distinct().toList());
  }

  /** How many of the run's items are in no batch yet. */
  public static int waitingOf(Sql sql, long runId) {
    return sql.count("select count(*) as n from collected_item where run_id = ?", runId);
  }

  /** The batches that have items of the run. */
  public static List<Long> batchesOf(Sql sql, long runId) {
    return sql.list(
        "select batch_id from batch_link where run_id = ? order by batch_id + 0",
        row -> row.number("batch_id"),
        runId);
  }

  /** The runs whose items the batch has. */
  public static List<Long> sourcesOf(Sql sql, long batch) {
    return sql.list(
        "select run_id from batch_link where batch_id = ? order by batch_id, run_id",
        row -> row.number("run_id"),
        batch);
  }
}
