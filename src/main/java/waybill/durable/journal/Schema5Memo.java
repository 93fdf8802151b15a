package waybill.durable.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalRows;

/**
 * What a step had remembered under schema 5. That format named a call by its URL and by the number
 * of such calls before it, so it cannot be turned into entries until the step makes them again.
 */
public final class Schema5Memo {
  private final JsonNode notes;
  private final boolean complete;
  private final Map<String, Integer> succeeded = new ConcurrentHashMap<>();

  private Schema5Memo(JournalEntry entry) {
    notes = Json.parse(requireNonNull(entry.answer()));
    complete = entry.description().equals("complete");
  }

  static Optional<Schema5Memo> of(Sql sql, JournalRows rows) {
    return rows.withContent(sql, "memo").stream().findFirst().map(Schema5Memo::new);
  }

  /** Whether the step had sent no call whose outcome the memo lacks. */
  boolean isComplete() {
    return complete;
  }

  public Optional<JsonNode> get(String name) {
    return Optional.ofNullable(notes.path(name).get("note"));
  }

  /** The name of the next call of that kind. */
  public String next(String kind) {
    return kind + " #" + succeeded.getOrDefault(kind, 0);
  }

  public void succeeded(String kind) {
    succeeded.merge(kind, 1, Integer::sum);
  }
}
