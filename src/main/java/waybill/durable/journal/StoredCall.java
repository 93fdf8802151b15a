package waybill.durable.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.UnknownCall;

/**
 * What a call's entry in the journal holds beside its state.
 *
 * @param redelivered the call was being sent again after this result, which therefore is not
 *     replayed
 * @param keySpoiled the service would answer the call's key with the same error for ever
 * @param question what a person is shown who must decide on the call
 * @param apartFromSession see {@link Call.Terms}
 */
record StoredCall(
    CallResult result,
    boolean redelivered,
    boolean keySpoiled,
    @Nullable JsonNode question,
    @Nullable String apartFromSession) {
  private static final String REDELIVERED = "retried";
  private static final String KEY_SPOILED = "keySpoiled";
  private static final String APART_FROM_SESSION = "apartFromSession";

  /** Reads the entry. A reply's body is stored apart, and left out. */
  static StoredCall of(JournalEntry entry) {
    ObjectNode json =
        entry.answer() == null ? Json.object() : (ObjectNode) Json.parse(entry.answer());
    boolean redelivered = json.remove(REDELIVERED) != null;
    boolean keySpoiled = json.remove(KEY_SPOILED) != null;
    JsonNode question = json.remove(UnknownCall.QUESTION);
    JsonNode apart = json.remove(APART_FROM_SESSION);
    return new StoredCall(
        CallResult.from(entry.state(), json),
        redelivered,
        keySpoiled,
        question,
        apart == null ? null : apart.asText());
  }

  String json() {
    ObjectNode json = result.toJson();
    if (redelivered) {
      json.put(REDELIVERED, true);
    }
    if (question != null) {
      json.set(UnknownCall.QUESTION, question);
    }
    if (keySpoiled) {
      json.put(KEY_SPOILED, true);
    }
    return Json.text(
        apartFromSession == null ? json : json.put(APART_FROM_SESSION, apartFromSession));
  }

  byte[] body() {
    return result instanceof CallResult.Replied replied ? replied.answer().body() : new byte[0];
  }
}
