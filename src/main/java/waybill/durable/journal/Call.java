package waybill.durable.journal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * Something that a step is about to send to the outside.
 *
 * @param description names it for a person, secrets removed
 * @param content a digest of all that is sent, apart from Waybill's own credentials and keys
 */
public record Call(
    String description, String content, Repeat repeat, Inherited inherited, Terms terms) {

  public Call(String description, String content, Repeat repeat, Inherited inherited) {
    this(description, content, repeat, inherited, Terms.NONE);
  }

  /**
   * What a route has declared of its call.
   *
   * @param ownKey a digest of the idempotency key, if the route has put one into the call
   * @param repeatable the call may be made anew when its stored reply is of no more use
   * @param followsLook the step reads before the call whether it is still needed
   * @param apartFromSession like the content, but without cookies and tokens in headers. It is null
   *     if the call has none.
   * @param isRefusal whether a reply says that the call had no effect, despite its good status
   */
  public record Terms(
      @Nullable String ownKey,
      boolean repeatable,
      boolean followsLook,
      @Nullable String apartFromSession,
      Predicate<Answer> isRefusal) {
    static final Terms NONE = new Terms(null, false, false, null, answer -> false);
  }

  /** What makes the call safe to repeat when its outcome is not known. */
  public enum Repeat {
    /** The call only reads. Such a call is called a look. */
    LOOK,
    /**
     * A repeat is harmless, because of the method, a key that cannot change, or the route's say-so.
     */
    IDEMPOTENT,
    /**
     * The call carries an idempotency key, and the journal sees to it that a repeat has the same.
     */
    KEYED,
    /**
     * A read before the call shows whether it is still needed. With no such read, it is like NEVER.
     */
    AFTER_LOOK,
    NEVER
  }

  /** The key and the polled job that the call had, if its step began under schema version 5. */
  public record Inherited(@Nullable String key, @Nullable JsonNode job) {
    public static final Inherited NOTHING = new Inherited(null, null);
  }

  /**
   * What came back.
   *
   * @param head everything but the body. It may be empty if a person said that the call arrived.
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Answer(JsonNode head, byte[] body) {
    public static Answer empty() {
      return new Answer(Json.object(), new byte[0]);
    }
  }

  /** Makes the call. */
  public interface Sender {
    /** Sends the call and gives its answer, or nothing if the attempt has been suspended. */
    Optional<Answer> send(JournaledCall call) throws Exception;
  }
}
