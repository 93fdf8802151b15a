package waybill.operate.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.connect.callback.RunAnswer;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;
import waybill.operate.auth.AccessRules;

/** Follows, retries and cancels runs. An API key sees only the runs that it started. */
@Path("/api/runs")
@Produces(MediaType.APPLICATION_JSON)
public final class RunsResource {
  private static final int LONGEST_RETRY_AFTER = 30;

  private final ApiServices api;
  private final RunActions actions;

  RunsResource(ApiServices api, RunActions actions) {
    this.actions = actions;
    this.api = api;
  }

  @GET
  @RolesAllowed({AccessRules.VIEWER, AccessRules.CALLER})
  public JsonNode list(@Context SecurityContext user, @Context UriInfo uri) {
    ListQuery query = new ListQuery(uri.getQueryParameters());
    RunSearch search =
        query.search(
            user.isUserInRole(AccessRules.VIEWER) ? null : user.getUserPrincipal().getName());
    ObjectNode page = Json.object();
    if (search.usesWords()) {
      page.put("indexing", !api.words().catchUp());
    }
    RunSearch.Page found =
        api.store().db().read(sql -> search.page(sql, query.before(), query.limit()));
    page.putArray("runs").addAll(found.runs().stream().map(RunJson::of).toList());
    return page.put("next", found.next() > 0 ? next(uri, found.next()) : null);
  }

  @GET
  @Path("{id}")
  @RolesAllowed({AccessRules.VIEWER, AccessRules.CALLER})
  public JsonNode show(
      @PathParam("id") long id, @Context SecurityContext user, @Context UriInfo uri) {
    ObjectNode run = RunJson.of(visible(id, user));
    ListQuery query = new ListQuery(uri.getQueryParameters());
    Store store = api.store();
    List<History.Try> attempts =
        store.db().read(sql -> History.attempts(sql, id, query.before(), query.limit() + 1));
    RunJson.addDetail(
        run,
        store.db().read(sql -> History.steps(sql, id)),
        attempts.stream().limit(query.limit()).toList());
    store.db().read(sql -> RunJson.addLinks(sql, run, id));
    RunJson.addUnknownCalls(run, store.db().read(sql -> UnknownCall.of(sql, id)));
    return run.put(
        "next",
        attempts.size() > query.limit() ? next(uri, attempts.get(query.limit() - 1).id()) : null);
  }

  private String next(UriInfo uri, long before) {
    URI own = uri.getRequestUriBuilder().replaceQueryParam("before", before).build();
    return api.base(uri) + own.getRawPath() + "?" + own.getRawQuery();
  }

  /** The URL that a 202 names as its Location. It answers 202 until the run has ended. */
  @GET
  @Path("{id}/result")
  @Produces(MediaType.WILDCARD)
  @RolesAllowed({AccessRules.VIEWER, AccessRules.CALLER})
  public Response result(
      @PathParam("id") long id, @Context SecurityContext user, @Context UriInfo uri) {
    History.Run run = visible(id, user);
    if (run.endedAt() == null) {
      return underWay(api, api.base(uri), run);
    }
    RunAnswer answer = api.store().db().read(sql -> RunAnswer.of(sql, id));
    return Response.status(answer.status())
        .header(HttpHeaders.CONTENT_TYPE, answer.contentType())
        .header(
            "Content-Security-Policy", "sandbox; default-src 'none'") // it is another system's text
        .entity(answer.body())
        .build();
  }

  /** Builds a 202. Power Automate needs both Location and Retry-After on every one. */
  static Response underWay(ApiServices api, String base, History.Run run) {
    long age = Duration.between(run.createdAt(), api.store().now()).toSeconds();
    return Response.accepted(Json.bytes(RunJson.of(run)))
        .type(MediaType.APPLICATION_JSON_TYPE)
        .header(HttpHeaders.LOCATION, base + "/api/runs/" + run.id() + "/result")
        .header("Retry-After", Math.min(LONGEST_RETRY_AFTER, 1 + age / 10))
        .build();
  }

  @POST
  @Path("{id}/retry")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode retry(@PathParam("id") long id, @Context SecurityContext user) {
    History.Run run = visible(id, user);
    if (run.endedAt() != null) {
      throw new HttpProblem(409, "The run has ended as " + run.state() + ".");
    }
    actions.apply(RunActions.Action.RETRY, id, user.getUserPrincipal().getName());
    return RunJson.of(visible(id, user));
  }

  @POST
  @Path("{id}/calls/{call}/{decision}")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode decide(
      @PathParam("id") long id,
      @PathParam("call") String call,
      @PathParam("decision") String decision,
      @Context SecurityContext user,
      byte @Nullable [] reply) {
    visible(id, user);
    JournalEntry.Decision said = CallDecisions.named(decision);
    if (!actions.decide(
        id,
        call,
        said,
        requireNonNullElse(reply, new byte[0]),
        user.getUserPrincipal().getName())) {
      throw new HttpProblem(409, "The run is not waiting for a decision on the call " + call + ".");
    }
    return RunJson.of(visible(id, user));
  }

  @POST
  @Path("{id}/cancel")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode cancel(@PathParam("id") long id, @Context SecurityContext user) {
    visible(id, user);
    boolean stopped =
        actions.apply(RunActions.Action.CANCEL, id, user.getUserPrincipal().getName());
    History.Run run = visible(id, user);
    if (!stopped && run.endedAt() != null && !run.state().equals("cancelled")) {
      throw new HttpProblem(409, "The run has ended as " + run.state() + ".");
    }
    return RunJson.of(run);
  }

  private History.Run visible(long id, SecurityContext user) {
    return api.store()
        .db()
        .read(sql -> History.run(sql, id))
        .filter(
            run ->
                user.isUserInRole(AccessRules.VIEWER)
                    || user.getUserPrincipal().getName().equals(run.origin().caller()))
        .orElseThrow(() -> new HttpProblem(404, "There is no run " + id + "."));
  }
}
