package waybill.operate.api;

import static java.util.Objects.requireNonNullElse;

import jakarta.annotation.security.PermitAll;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.connect.webhook.WebhookRequest;

/** Takes signed webhooks. The signature is their credential. */
@Path("/hooks")
public final class HooksResource {
  private final ApiServices api;

  HooksResource(ApiServices api) {
    this.api = api;
  }

  /**
   * Answers once the run is on disk. The status is 200 and not 202, because some senders count
   * nothing else as a success.
   */
  @POST
  @Path("{flow}")
  @PermitAll
  public CompletionStage<Response> accept(
      @PathParam("flow") String flow, @Context HttpHeaders request, byte @Nullable [] body) {
    Map<String, String> headers = new TreeMap<>();
    request
        .getRequestHeaders()
        .forEach(
            (name, values) ->
                headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
    WebhookRequest delivery = new WebhookRequest(headers, requireNonNullElse(body, new byte[0]));
    RequestThreads threads = new RequestThreads();
    return threads
        .begin(false, body, () -> api.hooks().accept(flow, delivery))
        .thenApplyAsync(
            run ->
                Response.ok(Json.object().put("run", run.id()), MediaType.APPLICATION_JSON_TYPE)
                    .build(),
            threads.loop());
  }
}
