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
  public Response accept(
      @PathParam("flow") String flow, @Context HttpHeaders request, byte @Nullable [] body) {
    Map<String, String> headers = new TreeMap<>();
    request
        .getRequestHeaders()
        .forEach(
            (name, values) ->
                headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
    long run =
        api.hooks()
            .accept(flow, new WebhookRequest(headers, requireNonNullElse(body, new byte[0])));
    return Response.ok(Json.object().put("run", run), MediaType.APPLICATION_JSON).build();
  }
}
