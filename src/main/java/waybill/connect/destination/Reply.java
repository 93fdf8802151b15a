package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.durable.journal.Call;

/**
 * An HTTP reply.
 *
 * @param headers by name, in any case
 * @param body one byte longer than {@link #LARGEST} if there was more
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Reply(int status, Map<String, String> headers, byte[] body) {
  static final int LARGEST = 25 << 20;
  static final String TOO_LARGE = "larger than 25 MB, or than 8 MB as JSON";

  /** Where services put the text of an error in a JSON body. */
  private static final List<String> ERROR_TEXTS =
      List.of("/error/message", "/detail", "/error_description", "/message", "/error", "/title");

  boolean isTooLarge() {
    return body.length > (BodyText.namesJson(headers.get("Content-Type")) ? Json.LARGEST : LARGEST);
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }

  /** The status, and the service's own words for it if it gave any. */
  String summary(@Nullable String errorHeader) {
    return Optional.ofNullable(errorHeader)
        .flatMap(this::header)
        .or(() -> jsonText(ERROR_TEXTS))
        .map(text -> status + ": " + text)
        .orElse(String.valueOf(status));
  }

  public String text() {
    return BodyText.orGarbled(body, headers.get("Content-Type"));
  }

  /** The first text in the body at one of these pointers. */
  Optional<String> jsonText(List<String> pointers) {
    JsonNode json = Json.parseOrMissing(body.length > Json.LARGEST ? "" : text());
    return pointers.stream()
        .map(json::at)
        .filter(JsonNode::isTextual)
        .findFirst()
        .map(JsonNode::asText);
  }

  /**
   * Makes this reply the exchange's message. No header of the call stays, to leak into the next.
   */
  void writeTo(Exchange exchange) {
    Message message = exchange.getMessage();
    message.removeHeaders("*");
    message.setHeader(Exchange.HTTP_RESPONSE_CODE, status);
    header("Content-Type").ifPresent(type -> message.setHeader(Exchange.CONTENT_TYPE, type));
    message.setBody(body);
    exchange.removeProperty(Exchange.CHARSET_NAME); // Camel's own http leaves that of its reply
    exchange.setProperty("replyHeaders", headers);
  }

  /** The reply as the journal stores it. */
  Call.Answer toAnswer() {
    ObjectNode head = Json.object().put("status", status);
    headers.forEach(head.putObject("headers")::put);
    return new Call.Answer(head, body);
  }

  /**
   * Rebuilds a reply from the journal. If a person said that the call arrived, its status is 200.
   */
  static Reply of(Call.Answer answer) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    answer
        .head()
        .path("headers")
        .properties()
        .forEach(h -> headers.put(h.getKey(), h.getValue().asText()));
    if (!answer.head().has("status") && answer.body().length > 0) {
      headers.put("Content-Type", "application/json");
    }
    return new Reply(answer.head().path("status").asInt(200), headers, answer.body());
  }
}
