package waybill.durable.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Objects;
import waybill.base.Json;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.queue.JournalEntry;

/** What has come of a call so far. After a wait, the route gets it again and takes the same way. */
sealed interface CallResult {
  CallResult NONE = new None();

  /** The result as the journal stores it, without a reply's body. */
  ObjectNode toJson();

  /** Nothing has come back, or only a failure that cannot be stored. */
  record None() implements CallResult {
    @Override
    public ObjectNode toJson() {
      return Json.object();
    }
  }

  /** A reply. If the call's outcome is unknown, the route gets it once a person says it arrived. */
  record Replied(Call.Answer answer) implements CallResult {
    @Override
    public ObjectNode toJson() {
      return answer.head().deepCopy();
    }
  }

  /** The service has made a job of the call. */
  record Polled(JsonNode job) implements CallResult {
    @Override
    public ObjectNode toJson() {
      return job.deepCopy();
    }
  }

  /** A failure of Waybill's own. It is thrown again, so that the call uses up no rate limit. */
  record Failed(RuntimeException failure) implements CallResult {
    @Override
    public ObjectNode toJson() {
      if (failure instanceof TryAgain again) {
        return Json.object()
            .put("tryAgain", again.getMessage())
            .put("signal", again.signal())
            .put("at", Objects.toString(again.at(), null));
      }
      return Json.object().put(failure instanceof Hold ? "hold" : "giveUp", failure.getMessage());
    }
  }

  static CallResult of(Exception failure) {
    return failure instanceof TryAgain || failure instanceof Hold || failure instanceof GiveUp
        ? new Failed((RuntimeException) failure)
        : NONE;
  }

  static CallResult from(JournalEntry.State state, ObjectNode json) {
    if (state == JournalEntry.State.POLLING) {
      return new Polled(json);
    } else if (json.has("tryAgain")) {
      Instant at = json.hasNonNull("at") ? Instant.parse(json.path("at").asText()) : null;
      return new Failed(
          new TryAgain(json.path("tryAgain").asText(), json.path("signal").textValue(), at));
    } else if (json.has("hold")) {
      return new Failed(new Hold(json.path("hold").asText()));
    } else if (json.has("giveUp")) {
      return new Failed(new GiveUp(json.path("giveUp").asText()));
    }
    return json.isEmpty() && state != JournalEntry.State.DONE
        ? NONE
        : new Replied(new Call.Answer(json, new byte[0]));
  }
}
