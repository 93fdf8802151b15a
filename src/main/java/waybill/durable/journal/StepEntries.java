package waybill.durable.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.db.Sql;
import waybill.durable.queue.Store;
import waybill.durable.queue.StoreEntry;

/**
 * One attempt's use of the store. What it reads is journaled like the answer to a GET, and what it
 * changes commits when the step is done. An empty text stands for no entry.
 */
public final class StepEntries {
  private static final int MOST_BYTES = 8 << 20;
  private static final int BYTES_AN_ENTRY = 400;
  private static final int MOST_NAMED = 10;
  private static final String CHANGED =
      "an entry of the store was changed between this step's store:get and its end";

  /** Refuses the commit of a step that would overwrite a change which it has not seen. */
  static final class Overtaken extends RuntimeException {
    Overtaken(String key) {
      super(
          CHANGED
              + ": "
              + key
              + ". A retry reads it again. With orderBy, the runs for one key take turns.");
    }
  }

  private final Attempt attempt;
  private final Store store;
  private final Map<String, String> digestsRead = new HashMap<>();
  private final Map<String, String> changes = new TreeMap<>();
  private long bytes;

  /** For each changed key, how often it was changed and by which branch last. */
  private final Map<String, Changed> changed = new HashMap<>();

  /** By branch and key, how often the key had been changed when the branch read it. */
  private final Map<List<String>, Integer> known = new HashMap<>();

  private record Changed(int times, String branch) {}

  StepEntries(Attempt attempt, Store store) {
    this.attempt = attempt;
    this.store = store;
  }

  /** Gives nothing if the attempt is now halted. */
  public Optional<String> get(Exchange exchange, String key) throws Exception {
    ExecutionBranch branch = RoutePosition.of(exchange).branch();
    synchronized (this) {
      known.put(List.of(branch.indexes(), key), lastChange(key).times);
      if (changes.containsKey(key)) {
        return Optional.of(changes.get(key));
      }
    }
    boolean hadLooked = branch.hasLooked();
    AtomicBoolean fresh = new AtomicBoolean();
    Call call =
        new Call(
            "store:get", Digest.of("store:get", key), Call.Repeat.LOOK, Call.Inherited.NOTHING);
    Optional<String> json =
        attempt
            .journal()
            .once(
                exchange,
                call,
                entry -> {
                  fresh.set(true);
                  return Optional.of(
                      new Call.Answer(
                          Json.object().put("status", 200),
                          store.db().read(sql -> stored(sql, key)).getBytes(UTF_8)));
                })
            .map(answer -> new String(answer.body(), UTF_8));
    // The store cannot show whether a call has arrived.
    branch.setLooked(hadLooked);
    // An answer from before a question is never read again, so there a person's retry overwrites.
    if (json.isPresent()
        && (fresh.get() || !String.valueOf(attempt.claim().cause()).startsWith(CHANGED))) {
      synchronized (this) {
        digestsRead.putIfAbsent(key, Digest.of(json.get()));
      }
    }
    return json;
  }

  private Changed lastChange(String key) {
    return changed.getOrDefault(key, new Changed(0, ""));
  }

  public synchronized void change(Exchange exchange, String key, String json) {
    String branch = RoutePosition.of(exchange).branch().indexes();
    Changed last = lastChange(key);
    Integer read = known.remove(List.of(branch, key));
    if (read != null && read != last.times && !(last.branch + "/").startsWith(branch + "/")) {
      attempt.halt(
          exchange,
          new Hold(
              "parallel branches of this step read and change one entry of the store, so a change would be lost: "
                  + key
                  + ". Leave out parallelProcessing."));
      return;
    }
    changed.put(key, new Changed(last.times + 1, branch));
    String before = changes.put(key, json);
    bytes += json.length() + (before == null ? BYTES_AN_ENTRY : -before.length());
    if (bytes > MOST_BYTES) {
      throw new Hold(
          "the step changes more than 8 MB of the store, the limit. Hand the items off to steps of their own.");
    }
  }

  /** Adds the changes to the commit of the step, which is done. */
  synchronized void commit() {
    if (changes.isEmpty()) {
      return;
    }
    attempt.tell(
        "Changed the store: "
            + changes.keySet().stream().limit(MOST_NAMED).collect(joining(", "))
            + (changes.size() > MOST_NAMED
                ? " and " + (changes.size() - MOST_NAMED) + " more"
                : ""));
    attempt.withOutcome(
        sql -> {
          StoreEntry.lock(sql);
          digestsRead.forEach(
              (key, digest) -> {
                if (changes.containsKey(key) && !digest.equals(Digest.of(stored(sql, key)))) {
                  throw new Overtaken(key);
                }
              });
          StoreEntry.change(sql, changes, store.now(), attempt.claim().runId());
        });
  }

  private static String stored(Sql sql, String key) {
    return StoreEntry.find(sql, key).map(StoreEntry::json).orElse("");
  }
}
