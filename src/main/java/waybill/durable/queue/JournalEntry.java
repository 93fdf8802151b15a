package waybill.durable.queue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Row;

/**
 * One call or wait of a step, and what became of it.
 *
 * @param description names the call for a person
 * @param key its idempotency key or Message-ID
 * @param decision what a person said when they were asked about it
 * @param attempt the number of the attempt that wrote the entry. The stored answer of a call
 *     without effect is reused only while the step has that attempt number.
 * @param answer JSON: the reply without its body, the job that is polled, or the failure
 */
public record JournalEntry(
    int ordinal,
    State state,
    Identity identity,
    String description,
    @Nullable String key,
    @Nullable Decision decision,
    int attempt,
    @Nullable String answer,
    int bodySize) {

  /** The attempt number of a look whose answer holds in every attempt. */
  static final int EVERY_ATTEMPT = Integer.MAX_VALUE;

  /** What is known of the call's effect. */
  public enum State {
    /** The call has had no effect, or none that a repeat could double. */
    NO_EFFECT,
    /** The call may have had an effect, but its key or a read before it makes a repeat safe. */
    UNCLEAR,
    /** The call may have had an effect, and nothing makes a repeat safe. */
    UNKNOWN,
    /** Like {@link #UNKNOWN}, and the step is held until a person decides. */
    ASKED,
    /** The service has accepted the call as a job, whose result is being polled. */
    POLLING,
    DONE,
    /** The entry is not a call, but a value that the step must remember. */
    NOTE,
    /** The entry is a wait. Its content is the signal's key, and its answer the deadline or end. */
    WAIT,
    /** The entry is the id of a row that the step has made or chosen, such as a question. */
    ID,
    /** The entry is not a call, but what the step had remembered under schema version 5. */
    MEMO;

    String stored() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A person's answer to whether a call arrived. */
  public enum Decision {
    SEND_AGAIN,
    ARRIVED
  }

  /**
   * The digests by which a later attempt recognises a call.
   *
   * @param content the digest of what is sent
   * @param place the digest of the call's position in the routes, and of all answers that the step
   *     had seen on its way there
   * @param site the digest of the call's line in the routes, and of the item of each split around
   *     it
   * @param routes the digest of the step's routes
   */
  public record Identity(String content, String place, String site, String routes) {
    /** Whether the call sends something else than the other, because its step got other answers. */
    public boolean differsFrom(Identity other) {
      return !content.equals(other.content)
          && !place.equals(other.place)
          && routes.equals(other.routes);
    }
  }

  /**
   * Whether the effect could happen twice if a later attempt failed to match its call to this
   * entry.
   */
  public boolean mayBeDoubled() {
    return switch (state) {
      case UNKNOWN, ASKED, POLLING, DONE -> true;
      case UNCLEAR -> key != null;
      case NO_EFFECT, NOTE, WAIT, ID, MEMO -> false;
    };
  }

  /** Whether the call is to be made anew although it has succeeded, if its route allows that. */
  public boolean isForgotten() {
    return attempt < 0;
  }

  /** Whether a person was asked on the strength of this look, so that its answer must stay. */
  public boolean isKeptLook() {
    return attempt == EVERY_ATTEMPT;
  }

  /** An entry that is not a call, before it has an answer. */
  public static JournalEntry blank(int ordinal, State state, Identity identity) {
    return new JournalEntry(ordinal, state, identity, "", null, null, 0, null, 0);
  }

  public JournalEntry with(JsonNode json) {
    return new JournalEntry(
        ordinal, state, identity, description, key, decision, attempt, Json.text(json), bodySize);
  }

  /** The answer, or a missing node if there is none. */
  public JsonNode json() {
    return answer == null ? MissingNode.getInstance() : Json.parse(answer);
  }

  static JournalEntry from(Row row) {
    String decision = row.textOrNull("decision");
    return new JournalEntry(
        row.count("ordinal"),
        State.valueOf(row.text("state").toUpperCase(Locale.ROOT)),
        new Identity(row.text("content"), row.text("place"), row.text("site"), row.text("routes")),
        row.text("description"),
        row.textOrNull("call_key"),
        decision == null ? null : Decision.valueOf(decision),
        row.count("attempt"),
        row.textOrNull("answer"),
        row.count("body_size"));
  }
}
