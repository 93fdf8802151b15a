package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.base.PercentEncoding;
import waybill.base.UrlEncodedForm;

/**
 * A call in the words of a test case: {@code to}, {@code method}, {@code path}, {@code headers} and
 * {@code body}.
 */
public final class CallShape {
  private CallShape() {}

  /** The path is what follows the destination's base URL, decoded. */
  public static ObjectNode of(
      String destination,
      String base,
      String method,
      String url,
      Map<String, String> headers,
      byte[] body) {
    ObjectNode shape =
        Json.object()
            .put("to", destination)
            .put("method", method)
            .put(
                "path",
                PercentEncoding.decode(url.startsWith(base) ? url.substring(base.length()) : url));
    ObjectNode names = shape.putObject("headers");
    headers.forEach((name, value) -> names.put(name.toLowerCase(Locale.ROOT), value));
    return shape.set("body", body(body, names.path("content-type").asText()));
  }

  /** JSON and forms become objects, and all else is text. */
  public static JsonNode body(byte[] body, @Nullable String contentType) {
    String text = BodyText.orGarbled(body, contentType);
    JsonNode json = Json.parseOrMissing(text);
    try {
      return json.isContainerNode()
          ? json
          : UrlEncodedForm.in(body, contentType)
              .map(JsonNode.class::cast)
              .orElse(TextNode.valueOf(text));
    } catch (IllegalArgumentException noPlainForm) {
      return TextNode.valueOf(text);
    }
  }
}
