package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * What a step is handed.
 *
 * @param variables a JSON object
 */
@SuppressWarnings("ArrayRecordComponent") // up to 25 MB, so neither copied nor compared
public record Payload(Form form, @Nullable String contentType, byte[] body, String variables) {
  /** How the route saw the body, and will see it again. */
  public enum Form {
    NONE,
    BYTES,
    TEXT,
    JSON,
    /** A body that was too large to keep. */
    OVERSIZED
  }

  public static final Payload OVERSIZED = new Payload(Form.OVERSIZED, null, new byte[0], "{}");

  public static Payload json(String json) {
    return new Payload(Form.JSON, "application/json", json.getBytes(UTF_8), "{}");
  }

  public Payload withVariables(String others) {
    return new Payload(form, contentType, body, others);
  }

  public Payload withBody(byte[] whole) {
    return new Payload(form, contentType, whole, variables);
  }

  /**
   * The body as a part of other JSON. Text that is no object or list stays text, and other bytes
   * become base64.
   */
  public JsonNode asJson() {
    if (form == Form.NONE || (form == Form.BYTES && body.length == 0)) {
      return NullNode.getInstance();
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
      JsonNode json = Json.parseOrMissing(text);
      return json.isContainerNode() || !(json.isMissingNode() || form == Form.TEXT)
          ? json
          : TextNode.valueOf(text);
    } catch (CharacterCodingException binary) {
      return Json.of(body);
    }
  }
}
