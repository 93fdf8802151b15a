package waybill.operate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.History;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.Store;
import waybill.operate.auth.AccessRules;

/** Starts runs, and pauses and resumes flows. */
@Path("/api/flows")
@Produces(MediaType.APPLICATION_JSON)
public final class FlowsResource {

  private final ApiServices api;
  private final OperatorActions actions;

  FlowsResource(ApiServices api, OperatorActions actions) {
    this.actions = actions;
    this.api = api;
  }

  @GET
  @RolesAllowed(AccessRules.VIEWER)
  public JsonNode list() {
    Store store = api.store();
    Set<String> paused = store.db().read(store.pauses()::paused);
    ArrayNode flows = Json.array();
    for (StepOptions step : api.dispatcher().steps()) {
      if (step.api() || paused.contains(step.name())) {
        flows.addObject().put("flow", step.name()).put("paused", paused.contains(step.name()));
      }
    }
    return flows;
  }

  /** Starts a run of the flow, and answers once that run is on disk. */
  @POST
  @Path("{flow}")
  @RolesAllowed({AccessRules.OPERATOR, AccessRules.CALLER})
  public CompletionStage<Response> start(
      @PathParam("flow") String flow,
      @Context SecurityContext user,
      @Context HttpHeaders headers,
      @Context UriInfo uri,
      byte @Nullable [] body) {
    String caller = user.getUserPrincipal().getName();
    if (!user.isUserInRole(AccessRules.OPERATOR) && !api.access().flowsOf(caller).contains(flow)) {
      throw new HttpProblem(403, "This API key may not start the flow " + flow + ".");
    }
    String key = RequestKey.in(headers).orElseGet(() -> UUID.randomUUID().toString());
    String type = headers.getHeaderString(HttpHeaders.CONTENT_TYPE);
    Optional<URI> callback = CallbacksResource.url(headers, api.webhooks());
    String base = api.base(uri);
    RequestThreads threads = new RequestThreads();
    boolean checked = api.dispatcher().step(flow).map(StepOptions::check).isPresent();
    return threads
        .begin(
            checked, body, () -> new FlowStarts(api).start(flow, caller, key, body, type, callback))
        .thenComposeAsync(run -> standing(run, threads), threads.loop())
        .thenApply(run -> RunsResource.underWay(api, base, run));
  }

  private CompletionStage<History.Run> standing(KnownRun run, RequestThreads threads) {
    return run.isNew()
        ? CompletableFuture.completedFuture(
            new History.Run(
                run.id(),
                run.flow(),
                run.origin(),
                "pending",
                run.createdAt(),
                null,
                null,
                null,
                null))
        : threads.onWorker(
            () -> api.store().db().read(sql -> History.run(sql, run.id())).orElseThrow());
  }

  @POST
  @Path("{flow}/pause")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode pause(@PathParam("flow") String flow, @Context SecurityContext user) {
    return setPaused(flow, true, user);
  }

  @POST
  @Path("{flow}/resume")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode resume(@PathParam("flow") String flow, @Context SecurityContext user) {
    return setPaused(flow, false, user);
  }

  private JsonNode setPaused(String flow, boolean paused, SecurityContext user) {
    actions.setPaused(flow, paused, user.getUserPrincipal().getName());
    return Json.object().put("flow", flow).put("paused", paused);
  }
}
