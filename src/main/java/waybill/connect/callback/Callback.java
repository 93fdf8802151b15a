package waybill.connect.callback;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;

/**
 * A caller's wish to be told how a run ended. It is a run of its own, so its retries and its
 * cancellation never touch the run that it reports on.
 *
 * @param url holds a secret, so it is never shown
 */
public record Callback(long runId, URI url) {
  public static final String FLOW = "callback";

  /** The key of the callback's own run. */
  public String key() {
    return "callback:" + runId + ":" + digest(url);
  }

  /** A digest of the URL, by which unsubscribing finds all the callbacks to it. */
  public static String digest(URI url) {
    return Digest.of(url.toString());
  }

  public NewStep step() {
    String json = Json.text(Json.object().put("run", runId).put("url", url.toString()));
    return new NewStep(FLOW, Payload.json(json), new NewStep.Start.AtEndOf(runId));
  }

  static Callback from(JsonNode json) {
    return new Callback(json.path("run").asLong(), URI.create(json.path("url").asText()));
  }

  @Override
  public String toString() {
    return key();
  }
}
