package waybill.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import waybill.durable.journal.Call;

/**
 * Flowfinity as it documents itself: one record for each transaction id, and a repeat is ignored.
 */
public final class Flowfinity extends Receiver {
  public static final Answer MAINTENANCE =
      Answer.status(500, "x-error-message", "Database is in maintenance");

  private final Map<String, JsonNode> records = new ConcurrentHashMap<>();
  private final AtomicInteger ids = new AtomicInteger();

  public Flowfinity(Clock clock) {
    super(clock);
  }

  @Override
  public Answer normally(Call call) {
    ObjectNode record = (ObjectNode) call.json();
    return Answer.json(
        200,
        records.computeIfAbsent(
            key(call), key -> record.put("RecordID", String.valueOf(ids.incrementAndGet()))));
  }

  public static String key(Call call) {
    return call.json().path("ExternalTransactionId").asText();
  }

  /** By transaction id. */
  public Map<String, JsonNode> records() {
    return Map.copyOf(records);
  }

  public List<String> values(String field) {
    return records.values().stream().map(record -> record.path(field).asText()).toList();
  }
}
