package waybill.operate.api;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.SecurityContext;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.operate.auth.AccessRules;

/** The unknown calls of one destination. */
@Path("/api/destinations/{name}/calls")
@Produces(MediaType.APPLICATION_JSON)
public final class DestinationsResource {
  private final CallDecisions decisions;

  DestinationsResource(CallDecisions decisions) {
    this.decisions = decisions;
  }

  @GET
  @RolesAllowed(AccessRules.VIEWER)
  public JsonNode list(@PathParam("name") String name) {
    ObjectNode answer = Json.object();
    RunJson.addUnknownCalls(answer, decisions.open(name));
    return answer;
  }

  /** Without a body, this decides all calls that are unknown now. */
  @POST
  @Path("{decision}")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode decide(
      @PathParam("name") String name,
      @PathParam("decision") String decision,
      @Context SecurityContext user,
      byte @Nullable [] body) {
    Predicate<String> chosen = body == null || body.length == 0 ? id -> true : ids(body)::contains;
    return Json.object()
        .put(
            "decided",
            decisions.decide(
                name, chosen, CallDecisions.named(decision), user.getUserPrincipal().getName()));
  }

  private static Set<String> ids(byte[] body) {
    JsonNode request = RequestBody.read(body, MediaType.APPLICATION_JSON).json();
    JsonNode ids = request.path("calls");
    if (request.size() != 1 || !ids.isArray() || !ids.valueStream().allMatch(JsonNode::isTextual)) {
      throw new HttpProblem(
          422,
          "Send no body to decide all calls, or {\"calls\": [...]} with their ids. Nothing was decided.");
    }
    return ids.valueStream().map(JsonNode::asText).collect(toSet());
  }
}
