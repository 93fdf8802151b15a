package waybill.connect.destination;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.base.settings.Secrets;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.journal.AttemptLimits;

/** Writes calls into an attempt's history as they were really made, with their secrets hidden. */
record CallLog(SecretRedactor redaction) {
  private static final int LONGEST_BODY = 64 << 10;

  /**
   * The entry for a request.
   *
   * @param credentials the names of the headers that hold credentials
   */
  ObjectNode request(String destination, Request request, Set<String> credentials, String url) {
    ObjectNode call = Json.object().put("destination", destination);
    ObjectNode sent = call.putObject("request").put("method", request.method());
    sent.put("url", redaction.inText(url));
    add(sent, request.headers(), credentials, request.body());
    return call;
  }

  void reply(ObjectNode call, Reply reply) {
    add(
        call.putObject("response").put("status", reply.status()),
        reply.headers(),
        Set.of(),
        reply.body());
  }

  private void add(
      ObjectNode to, Map<String, String> headers, Set<String> credentials, byte[] body) {
    ObjectNode shown = to.putObject("headers");
    headers.forEach(
        (name, value) ->
            shown.put(
                name,
                credentials.contains(name) || Secrets.isSecretName(name)
                    ? Secrets.HIDDEN
                    : redaction.inText(value)));
    // Hide secrets before cutting the text, or the cut could leave half a secret.
    String text =
        redaction.inBody(
            BodyText.orGarbled(
                body.length > AttemptLimits.LARGE_FILE
                    ? Arrays.copyOf(body, 8 * LONGEST_BODY)
                    : body,
                headers.get("Content-Type")));
    to.put("body", text.length() > LONGEST_BODY ? text.substring(0, LONGEST_BODY) : text);
    if (text.length() > LONGEST_BODY) {
      to.put("cut", true);
    }
  }
}
