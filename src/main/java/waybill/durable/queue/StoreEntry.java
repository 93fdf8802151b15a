package waybill.durable.queue;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import waybill.durable.db.Columns;
import waybill.durable.db.Row;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * JSON that routes keep under a key.
 *
 * @param runId the run that has put it, or 0 for a person
 */
public record StoreEntry(String key, String json, Instant changedAt, long runId) {
  public static final int LONGEST_KEY = 255;
  public static final int LARGEST = 1 << 20;

  private static final SetWrite<StoreEntry> PUT =
      new Columns<StoreEntry>("store_entry")
          .text("entry_key", StoreEntry::key)
          .asKey()
          .text("json_text", StoreEntry::json)
          .time("changed_at", StoreEntry::changedAt)
          .number("run_id", entry -> entry.runId == 0 ? null : entry.runId)
          .upsert();

  /** Keeps other nodes from changing any entry until the commit. */
  public static void lock(Sql sql) {
    sql.lock("store entries");
  }

  public static Optional<StoreEntry> find(Sql sql, String key) {
    return sql.first("select * from store_entry where entry_key = ?", StoreEntry::from, key);
  }

  public static Optional<StoreEntry> byId(Sql sql, long id) {
    return sql.first("select * from store_entry where id = ?", StoreEntry::from, id);
  }

  /** The keys that contain the text, in order, from after the given one. */
  public static List<String> keys(Sql sql, String containing, String after, int most) {
    return sql.list(
        "select entry_key from store_entry where entry_key > ? and position(lower(?) in lower(entry_key)) > 0 order by entry_key limit ?",
        row -> row.text("entry_key"),
        after,
        containing,
        most);
  }

  /** Stores the JSON under each key, and removes the entries whose JSON is empty. */
  public static void change(Sql sql, Map<String, String> jsonByKey, Instant now, long runId) {
    lock(sql);
    List<StoreEntry> put = new ArrayList<>();
    List<String> removed = new ArrayList<>();
    jsonByKey.forEach(
        (key, json) -> {
          if (json.isEmpty()) {
            removed.add(key);
          } else {
            put.add(new StoreEntry(key, json, now, runId));
          }
        });
    sql.writeAll(PUT, put);
    if (!removed.isEmpty()) {
      sql.later(
          "delete from store_entry where entry_key = any(?)",
          (Object) removed.toArray(String[]::new));
    }
  }

  private static StoreEntry from(Row row) {
    return new StoreEntry(
        row.text("entry_key"), row.text("json_text"), row.time("changed_at"), row.number("run_id"));
  }
}
