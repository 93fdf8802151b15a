package waybill.operate.api;

import static java.util.Objects.requireNonNullElse;

import jakarta.annotation.security.PermitAll;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.connect.webhook.WebhookRequest;

/** Takes webhooks. Their credential is a signature, or a secret in the URL. */
@Path("/hooks")
public final class HooksResource {
  private static final String TEXT = "text/plain; charset=utf-8";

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
      @PathParam("flow") String flow,
      @Context HttpHeaders request,
      @Context UriInfo uri,
      byte @Nullable [] body) {
    return acceptByToken(flow, "", request, uri, body);
  }

  @POST
  @Path("{flow}/{token}")
  @PermitAll
  public CompletionStage<Response> acceptByToken(
      @PathParam("flow") String flow,
      @PathParam("token") String token,
      @Context HttpHeaders request,
      @Context UriInfo uri,
      byte @Nullable [] body) {
    WebhookRequest delivery = delivery(token, request, uri, body);
    RequestThreads threads = new RequestThreads();
    return threads
        .begin(false, body, () -> api.hooks().accept(flow, delivery))
        .thenApplyAsync(
            receipt ->
                receipt.text() == null
                    ? Response.ok(
                            Json.object().put("run", receipt.run()),
                            MediaType.APPLICATION_JSON_TYPE)
                        .build()
                    : Response.ok(receipt.text(), TEXT).build(),
            threads.loop());
  }

  @GET
  @Path("{flow}")
  @PermitAll
  public Response prove(
      @PathParam("flow") String flow, @Context HttpHeaders request, @Context UriInfo uri) {
    return Response.ok(api.hooks().prove(flow, delivery("", request, uri, null)), TEXT).build();
  }

  private static WebhookRequest delivery(
      String token, HttpHeaders request, UriInfo uri, byte @Nullable [] body) {
    Map<String, String> headers = new TreeMap<>();
    request
        .getRequestHeaders()
        .forEach(
            (name, values) ->
                headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
    Map<String, String> query = new HashMap<>();
    uri.getQueryParameters().forEach((name, values) -> query.put(name, values.get(0)));
    return new WebhookRequest(headers, requireNonNullElse(body, new byte[0]), query, token);
  }
}
