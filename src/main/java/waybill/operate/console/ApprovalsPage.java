package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import waybill.base.Json;
import waybill.durable.queue.Store;
import waybill.operate.api.Api;
import waybill.operate.api.Query;
import waybill.operate.approval.Ask;
import waybill.operate.approval.Asks;
import waybill.operate.auth.Access;

/** The page of the open requests. It never shows an approver's link. */
@Path(ApprovalsPage.PATH)
@RolesAllowed(Access.VIEWER)
public final class ApprovalsPage {
  public static final String PATH = "/console/approvals";
  private static final int PAGE = 25;

  private final Api api;

  private final Visit visit;

  ApprovalsPage(Api api, Visit visit) {
    this.api = api;

    this.visit = visit;
  }

  @GET
  public Response show(@Context UriInfo uri) {
    Query query = visit.query(uri);
    Store store = api.store();
    long after = query.id("after").orElse(0L);
    List<Ask> open =
        store
            .db()
            .read(
                sql ->
                    new Asks(store)
                        .unanswered(sql, query.text("approver").orElse(null), after, PAGE + 1));

    ObjectNode view =
        Json.object()
            .put("tab", "open")
            .put("next", open.size() > PAGE ? open.get(PAGE - 1).id() : 0);
    view.put("filter", Visit.filter(query, List.of("approver"), view));

    ArrayNode approvers = view.putArray("approvers");
    store
        .db()
        .read(new Asks(store)::unansweredByApprover)
        .forEach(
            (address, count) ->
                approvers
                    .addObject()
                    .put("address", address)
                    .put("query", URLEncoder.encode(address, UTF_8))
                    .put("count", count));

    view.putArray("asks")
        .addAll(open.stream().limit(PAGE).map(ask -> row(ask, store.now())).toList());
    return visit.page("approvals", "approvals", view);
  }

  static ObjectNode row(Ask ask, Instant now) {
    return Json.object()
        .put("id", ask.id())
        .put("run", ask.runId())
        .put("title", ask.title())
        .put("gist", ask.gist())
        .put("approver", ask.approver())
        .put("age", Visit.age(ask.askedAt(), now));
  }
}
