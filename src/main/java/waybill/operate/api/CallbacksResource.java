package waybill.operate.api;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.SecurityContext;
import java.net.URI;
import java.util.Optional;
import waybill.base.HttpProblem;
import waybill.connect.account.AddressParser;
import waybill.connect.callback.Callback;
import waybill.connect.callback.CallbackPolicy;
import waybill.durable.queue.Store;
import waybill.operate.auth.AccessRules;

/** Unsubscribing. It stops the callback, and never the run. */
@Path("/api/callbacks")
public final class CallbacksResource {
  private static final String HEADER = "Callback-Url";

  private final ApiServices api;

  CallbacksResource(ApiServices api) {
    this.api = api;
  }

  /**
   * Reads and checks the request's callback URL. Error messages never show the whole URL, because
   * it holds a secret.
   */
  static Optional<URI> url(HttpHeaders headers, CallbackPolicy webhooks) {
    Optional<URI> url;
    try {
      url =
          Optional.ofNullable(headers.getHeaderString(HEADER))
              .map(String::strip)
              .map(AddressParser::web);
    } catch (IllegalArgumentException e) {
      throw new HttpProblem(400, HEADER + " is not a full http or https URL.");
    }
    if (url.isPresent() && !webhooks.allows(url.get())) {
      throw new HttpProblem(
          422, AddressParser.origin(url.get()) + " is not in waybill.callback.origins.");
    }
    return url;
  }

  /**
   * Cancels the caller's callbacks to that URL. It succeeds even if there are none, because Power
   * Automate also unsubscribes after it has been called back.
   */
  @DELETE
  @RolesAllowed({AccessRules.OPERATOR, AccessRules.CALLER})
  public void unsubscribe(@Context SecurityContext user, @Context HttpHeaders headers) {
    URI url =
        url(headers, api.webhooks())
            .orElseThrow(() -> new HttpProblem(400, "The header " + HEADER + " is missing."));
    Store store = api.store();
    String caller = user.getUserPrincipal().getName();
    store
        .db()
        .change(
            sql ->
                store
                    .runs()
                    .unfinished(sql, Callback.FLOW, Callback.digest(url), caller)
                    .forEach(id -> store.runs().cancel(sql, id, "the caller unsubscribed")));
  }
}
