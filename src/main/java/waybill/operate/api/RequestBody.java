package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.ws.rs.core.MediaType;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.UrlEncodedForm;
import waybill.data.text.LenientJson;
import waybill.durable.Hold;
import waybill.durable.queue.Payload;

/**
 * A request's body, as JSON.
 *
 * @param digest of the JSON; spacing and the order of keys do not change it
 */
record RequestBody(Payload payload, String digest) {
  static RequestBody read(byte @Nullable [] body, @Nullable String contentType) {
    byte[] json = body == null || body.length == 0 ? "{}".getBytes(UTF_8) : body;
    if (json.length > LenientJson.LARGEST) {
      throw new HttpProblem(413, "The body is larger than 1 MB.");
    }
    try {
      json =
          UrlEncodedForm.in(json, contentType)
              .map(form -> Json.text(form).getBytes(UTF_8))
              .orElse(json);
      return new RequestBody(
          new Payload(Payload.Form.BYTES, MediaType.APPLICATION_JSON, json, "{}"),
          Digest.of(Json.text(LenientJson.parse(json))));
    } catch (Hold | IllegalArgumentException e) {
      throw new HttpProblem(400, "The body cannot be read: " + e.getMessage());
    }
  }

  JsonNode json() {
    return LenientJson.parse(payload.body());
  }
}
