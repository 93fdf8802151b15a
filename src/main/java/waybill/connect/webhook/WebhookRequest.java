package waybill.connect.webhook;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.UrlEncodedForm;
import waybill.data.text.MultipartForm;
import waybill.durable.queue.Payload;

/**
 * A webhook's request, as it came.
 *
 * @param headers by their names in lower case
 * @param query the parameters of its URL
 * @param token what follows the flow's name in its URL, or empty
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record WebhookRequest(
    Map<String, String> headers, byte[] body, Map<String, String> query, String token) {

  /** The header's value, or empty. */
  String header(String name) {
    return headers.getOrDefault(name.toLowerCase(Locale.ROOT), "").strip();
  }

  /** The value of a header that the signature needs. Throws a 401 if it is missing. */
  String signedBy(String name) {
    if (header(name).isEmpty()) {
      throw new HttpProblem(401, "The header " + name + " is missing.");
    }
    return header(name);
  }

  /**
   * The body as the run's input. A form becomes JSON, and anything else stays as it is, so that
   * what the sender signed is never lost. Throws {@link IllegalArgumentException} for a form that
   * cannot be read.
   */
  Payload payload() {
    String type = headers.get("content-type");
    if (MultipartForm.isType(type)) {
      return json(MultipartForm.in(body, requireNonNull(type)));
    } else if (!UrlEncodedForm.isType(type)) {
      return asItCame(type);
    }
    // Never keep the form's content type, or a destination would send a later body as a form too.
    return UrlEncodedForm.in(body, type)
        .map(WebhookRequest::json)
        .orElseGet(() -> asItCame("application/json"));
  }

  Payload asItCame(@Nullable String type) {
    return new Payload(Payload.Form.BYTES, type, body, "{}");
  }

  /** GitHub and others put their JSON into a form's one field. */
  private static Payload json(ObjectNode form) {
    JsonNode inner = Json.parseOrMissing(form.path("payload").asText());
    return Payload.json(Json.text(form.size() == 1 && inner.isObject() ? inner : form));
  }
}
