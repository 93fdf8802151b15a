package waybill.durable.queue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;

/**
 * Where a run came from.
 *
 * @param key unique within the flow
 * @param label what people know the run by, such as a Message-ID
 * @param digest of the content, to tell a repeat from a reused key
 * @param caller the API user who started it
 */
public record RunOrigin(
    String key,
    String label,
    String digest,
    Instant receivedAt,
    @Nullable String caller,
    @Nullable String sender,
    @Nullable String subject) {
  public static RunOrigin of(String key, Instant receivedAt) {
    return new RunOrigin(key, key, "", receivedAt, null, null, null);
  }

  public RunOrigin withKey(String other) {
    return new RunOrigin(other, label, digest, receivedAt, caller, sender, subject);
  }

  public static RunOrigin from(Row row) {
    String key = row.text("run_key");
    String label = row.text("label"); // a purge empties one that only repeats the key
    return new RunOrigin(
        key,
        label.isEmpty() ? key : label,
        row.text("digest"),
        row.time("received_at"),
        row.textOrNull("caller"),
        row.textOrNull("sender"),
        row.textOrNull("subject"));
  }
}
