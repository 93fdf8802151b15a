package waybill.connect.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.UrlEncodedForm;
import waybill.durable.queue.Payload;

/**
 * A webhook's request, as it came.
 *
 * @param headers by their names in lower case
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record WebhookRequest(Map<String, String> headers, byte[] body) {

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
   * what the sender signed is never lost.
   */
  Payload payload() {
    String type = headers.get("content-type");
    if (!UrlEncodedForm.isType(type)) {
      return asItCame(type);
    }
    // Never keep the form's content type, or a destination would send a later body as a form too.
    try {
      return UrlEncodedForm.in(body, type)
          .map(WebhookRequest::json)
          .orElseGet(() -> asItCame("application/json"));
    } catch (IllegalArgumentException unreadable) {
      return asItCame("text/plain");
    }
  }

  private Payload asItCame(@Nullable String type) {
    return new Payload(Payload.Form.BYTES, type, body, "{}");
  }

  /** GitHub and others put their JSON into a form's one field. */
  private static Payload json(ObjectNode form) {
    JsonNode inner = Json.parseOrMissing(form.path("payload").asText());
    return Payload.json(Json.text(form.size() == 1 && inner.isObject() ? inner : form));
  }
}
