package waybill.operate.api;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.queue.StoreEntry;
import waybill.operate.auth.AccessRules;

/** Lets an operator look up, correct and remove the entries of the store. */
@Path("/api/store")
@Produces(MediaType.APPLICATION_JSON)
@RolesAllowed(AccessRules.OPERATOR)
public final class StoreResource {
  private static final int PAGE = 100;

  private final ApiServices api;
  private final OperatorActions actions;

  StoreResource(ApiServices api, OperatorActions actions) {
    this.api = api;
    this.actions = actions;
  }

  @GET
  public JsonNode keys(
      @QueryParam("q") @DefaultValue("") String text,
      @QueryParam("after") @DefaultValue("") String after) {
    return Json.object()
        .set(
            "keys",
            Json.of(api.store().db().read(sql -> StoreEntry.keys(sql, text.strip(), after, PAGE))));
  }

  @GET
  @Path("{key: .+}")
  public JsonNode get(@PathParam("key") String key) {
    return Json.parse(
        api.store()
            .db()
            .read(sql -> StoreEntry.find(sql, key.strip()))
            .orElseThrow(() -> new HttpProblem(404, "The store has no entry with that key."))
            .json());
  }

  @PUT
  @Path("{key: .+}")
  public Response put(
      @PathParam("key") String key,
      @Context SecurityContext user,
      @HeaderParam("Content-Type") @Nullable String type,
      byte @Nullable [] body) {
    String json;
    try {
      json = body == null ? "" : BodyText.decode(body, type);
    } catch (IllegalArgumentException e) {
      throw new HttpProblem(400, "The body cannot be read: " + e.getMessage());
    }
    actions.changeEntry(key, json, user.getUserPrincipal().getName());
    return Response.noContent().build();
  }

  @DELETE
  @Path("{key: .+}")
  public Response delete(@PathParam("key") String key, @Context SecurityContext user) {
    actions.changeEntry(key, null, user.getUserPrincipal().getName());
    return Response.noContent().build();
  }
}
