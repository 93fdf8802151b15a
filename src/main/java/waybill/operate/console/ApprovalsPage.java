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
import waybill.operate.api.ApiServices;
import waybill.operate.api.ListQuery;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;
import waybill.operate.auth.AccessRules;

/** The page of the open requests. It never shows an approver's link. */
@Path(ApprovalsPage.PATH)
@RolesAllowed(AccessRules.VIEWER)
public final class ApprovalsPage {
  public static final String PATH = "/console/approvals";
  private static final int PAGE = 25;

  private final ApiServices api;

  private final ConsoleRequest visit;

  ApprovalsPage(ApiServices api, ConsoleRequest visit) {
    this.api = api;

    this.visit = visit;
  }

  @GET
  public Response show(@Context UriInfo uri) {
    ListQuery query = visit.query(uri);
    Store store = api.store();
    long after = query.id("after").orElse(0L);
    List<ApprovalRequest> open =
        store
            .db()
            .read(
                sql ->
                    new ApprovalRequests(store)
                        .unanswered(
                            sql,
                            query.text("approver").map(ApprovalsPage::address).orElse(null),
                            after,
                            PAGE + 1));

    ObjectNode view =
        Json.object()
            .put("tab", "open")
            .put("next", open.size() > PAGE ? open.get(PAGE - 1).id() : 0);
    view.put("filter", ConsoleRequest.filter(query, List.of("approver"), view));

    ArrayNode approvers = view.putArray("approvers");
    store
        .db()
        .read(new ApprovalRequests(store)::unansweredByApprover)
        .forEach(
            (address, count) -> {
              String holder = address.equals(HandOvers.NOBODY) ? "nobody" : address;
              approvers
                  .addObject()
                  .put("address", holder)
                  .put("query", URLEncoder.encode(holder, UTF_8))
                  .put("count", count);
            });

    view.putArray("asks")
        .addAll(open.stream().limit(PAGE).map(ask -> row(ask, store.now())).toList());
    return visit.page("approvals", "approvals", view);
  }

  /** The approver whom a page has named so. */
  static String address(String holder) {
    return holder.equals("nobody") ? HandOvers.NOBODY : holder;
  }

  static ObjectNode row(ApprovalRequest ask, Instant now) {
    return Json.object()
        .put("id", ask.id())
        .put("run", ask.runId())
        .put("title", ask.title())
        .put("gist", ask.gist())
        .put("approver", ask.holder())
        .put("age", ConsoleRequest.age(ask.askedAt(), now));
  }
}
