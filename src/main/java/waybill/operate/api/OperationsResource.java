package waybill.operate.api;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.H2;
import waybill.durable.history.Erasure;
import waybill.operate.auth.AccessRules;

/** Backups and erasure. */
@Path("/api")
public final class OperationsResource {
  /**
   * The API erases without a preview unless one is asked for, so a text must have this many
   * characters. A shorter one, sent by mistake, could match many runs.
   */
  private static final int SHORTEST_ERASURE = 4;

  private final ApiServices api;
  private final OperatorActions actions;

  OperationsResource(ApiServices api, OperatorActions actions) {
    this.api = api;
    this.actions = actions;
  }

  /** A consistent copy of the embedded database, taken while it is in use. */
  @POST
  @Path("backup")
  @RolesAllowed(AccessRules.OPERATOR)
  public Response backup(@Context SecurityContext user) throws IOException {
    if (!(api.store().db().engine() instanceof H2 embedded)) {
      throw new HttpProblem(409, "The database is PostgreSQL. Back it up with pg_dump.");
    }
    actions.record(user.getUserPrincipal().getName(), "took a backup");
    java.nio.file.Path zip = embedded.backUp(api.store().db());
    return Response.ok(
            Files.newInputStream(zip, StandardOpenOption.DELETE_ON_CLOSE), "application/zip")
        .build();
  }

  @POST
  @Path("erasures")
  @Produces(MediaType.APPLICATION_JSON)
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode erase(
      @Context SecurityContext user,
      @HeaderParam("Content-Type") @Nullable String type,
      byte @Nullable [] body) {
    JsonNode request = RequestBody.read(body, type).json();
    String text = request.path("text").asText().strip();
    boolean chosen = request.has("runs") || request.has("signals") || request.has("entries");
    if (request
        .propertyStream()
        .anyMatch(
            field ->
                !switch (field.getKey().toLowerCase(Locale.ROOT)) {
                  case "text" -> field.getValue().isValueNode();
                  case "preview" -> field.getValue().isBoolean();
                  case "runs", "signals", "entries" ->
                      field.getValue().isArray()
                          && field.getValue().valueStream().allMatch(JsonNode::isIntegralNumber);
                  default -> false;
                })) {
      throw new HttpProblem(
          422,
          "An erasure has a text, and may have preview (true or false) and runs, signals and entries (lists of ids). Nothing was erased.");
    }
    boolean preview = request.path("preview").asBoolean();
    if (!preview && !chosen && text.length() < SHORTEST_ERASURE) {
      throw new HttpProblem(
          422,
          "Give an address, a name or a number of at least "
              + SHORTEST_ERASURE
              + " characters, or name the runs from a preview.");
    }
    Erasure.Found found = api.erasure().find(text);
    if (chosen) {
      found.finished().retainAll(ids(request.path("runs")));
      found.signals().retainAll(ids(request.path("signals")));
      found.entries().retainAll(ids(request.path("entries")));
    }
    List<Long> erased =
        preview
            ? List.of()
            : actions.erase(
                found.finished(),
                found.signals(),
                found.entries(),
                user.getUserPrincipal().getName());
    ObjectNode answer = Json.object().put("erased", erased.size());
    answer.set("unreadable", Json.of(found.unreadable()));
    if (preview) {
      answer.set("matched", Json.of(found.excerpts()));
    }
    answer.set("entries", Json.of(found.entries()));
    answer.set("unfinished", Json.of(found.unfinished()));
    answer.set("runs", Json.of(new TreeSet<>(preview ? found.finished() : erased)));
    return answer.put("kept", Erasure.KEPT).set("signals", Json.of(found.signals()));
  }

  private static Set<Long> ids(JsonNode list) {
    return list.valueStream().map(JsonNode::asLong).collect(toSet());
  }
}
