package waybill.operate.api;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.Payload;
import waybill.operate.auth.AccessRules;

/** Sends signals. A signal from an API key reaches only the runs of that key's flows. */
@Path("/api/signals")
@Produces(MediaType.APPLICATION_JSON)
public final class SignalsResource {
  private final ApiServices api;

  SignalsResource(ApiServices api) {
    this.api = api;
  }

  /**
   * Answers once the signal is on disk. Without an Idempotency-Key, a caller's second signal with
   * the same key and body counts as a repeat.
   */
  @POST
  @Path("{key: .+}")
  @RolesAllowed({AccessRules.OPERATOR, AccessRules.CALLER})
  public Response send(
      @PathParam("key") String given,
      @Context SecurityContext user,
      @Context HttpHeaders headers,
      byte @Nullable [] body) {
    String key = given.strip();
    if (key.isEmpty() || key.length() > NewSignal.LONGEST_KEY) {
      throw new HttpProblem(
          400, "A signal's key has 1 to " + NewSignal.LONGEST_KEY + " characters.");
    }
    String caller = user.getUserPrincipal().getName();
    RequestBody submission =
        RequestBody.read(body, headers.getHeaderString(HttpHeaders.CONTENT_TYPE));
    NewSignal signal =
        new NewSignal(
            key,
            Payload.json(Json.text(submission.json())),
            user.isUserInRole(AccessRules.OPERATOR) ? null : api.access().flowsOf(caller));
    String request = Digest.of(caller, key, RequestKey.in(headers).orElse(submission.digest()));
    if (!api.store().db().write(sql -> api.store().sentSignals().sendOnce(sql, signal, request))) {
      throw RequestKey.reused();
    }
    return Response.accepted(Json.object().put("key", key)).build();
  }
}
