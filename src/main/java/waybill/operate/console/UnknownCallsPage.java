package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.history.History;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.UnknownCall;
import waybill.operate.api.ApiServices;
import waybill.operate.api.CallDecisions;
import waybill.operate.auth.AccessRules;

/** Lists a destination's unknown calls, and takes one decision for those that stay ticked. */
@Path("/console/destinations/{name}/calls")
@RolesAllowed(AccessRules.VIEWER)
public final class UnknownCallsPage {
  private final ApiServices api;
  private final CallDecisions decisions;
  private final ConsoleRequest visit;

  UnknownCallsPage(ApiServices api, CallDecisions decisions, ConsoleRequest visit) {
    this.api = api;
    this.decisions = decisions;
    this.visit = visit;
  }

  static String path(String destination) {
    return "/console/destinations/" + URLEncoder.encode(destination, UTF_8) + "/calls";
  }

  @GET
  public Response show(@PathParam("name") String name) {
    List<UnknownCall> calls = decisions.open(name);
    List<UnknownCall> listed = calls.stream().limit(ReviewPage.MOST_LISTED).toList();
    List<UnknownCall> further = calls.subList(listed.size(), calls.size());
    Map<Long, History.Run> runs =
        api
            .store()
            .db()
            .read(
                sql ->
                    History.runs(sql, listed.stream().map(UnknownCall::runId).distinct().toList()))
            .stream()
            .collect(Collectors.toMap(History.Run::id, run -> run));
    ObjectNode view =
        Json.object()
            .put("name", name)
            .put("path", path(name))
            .put("count", Plural.of(calls.size(), "call"))
            .put("further", further.stream().map(UnknownCall::id).collect(joining(" ")))
            .put("furtherCount", Plural.of(further.size(), "newer call"));
    ArrayNode rows = view.putArray("calls");
    for (UnknownCall call : listed) {
      rows.addObject()
          .put("id", call.id())
          .put("call", call.description())
          .put("body", call.body())
          .set("run", RunList.row(requireNonNull(runs.get(call.runId())), visit));
    }
    return visit.page("unknown-calls", "overview", view);
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @RolesAllowed(AccessRules.OPERATOR)
  public Response decide(
      @PathParam("name") String name,
      @FormParam("decision") JournalEntry.@Nullable Decision decision,
      @FormParam("call") List<String> ticked) {
    Set<String> ids =
        ticked.stream().flatMap(field -> Stream.of(field.split(" "))).collect(toSet());
    if (decision == null || ids.isEmpty()) {
      return visit.refused(path(name), "Nothing was changed, because no call was ticked.");
    }
    int decided = decisions.decide(name, ids::contains, decision, visit.actor());
    return visit.done(
        path(name),
        (decision == JournalEntry.Decision.ARRIVED ? "Noted as arrived: " : "Sent again: ")
            + Plural.of(decided, "call")
            + "."
            + (decided == ids.size()
                ? ""
                : " The others had been decided since you saw the list."));
  }
}
