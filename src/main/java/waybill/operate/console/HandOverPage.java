package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import waybill.base.Batches;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.connect.account.AddressParser;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.api.ListQuery;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;
import waybill.operate.auth.AccessRules;

/** Shows an approver's open requests, and hands those that stay ticked to another person. */
@Path(HandOverPage.PATH)
@RolesAllowed(AccessRules.OPERATOR)
public final class HandOverPage {
  static final String PATH = "/console/approvals/hand-over";
  private static final int PAGE = 200;
  private static final int MOST = 10_000;

  private final Store store;
  private final ConsoleRequest visit;

  HandOverPage(ApiServices api, ConsoleRequest visit) {
    this.store = api.store();
    this.visit = visit;
  }

  /** Shows the one request that the query names, or all open requests of one approver. */
  @GET
  public Response show(@Context UriInfo uri) {
    ListQuery query = visit.query(uri);
    Optional<ApprovalRequest> one =
        query
            .id("ask")
            .flatMap(id -> store.db().read(sql -> new ApprovalRequests(store).byId(sql, id)));
    String from = one.map(ApprovalRequest::holder).or(() -> query.text("from")).orElse("");
    List<ApprovalRequest> asks =
        one.isPresent()
            ? open(List.of(one.get().id()), from)
            : store
                .db()
                .read(
                    sql ->
                        new ApprovalRequests(store)
                            .unanswered(sql, ApprovalsPage.address(from), 0, MOST));
    return visit.page("hand-over", "approvals", view(asks, from, "", ""));
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response handOver(
      @FormParam("ask") List<String> ticked,
      @FormParam("from") @DefaultValue("") String from,
      @FormParam("to") @DefaultValue("") String typed,
      @FormParam("reason") @DefaultValue("") String reason) {
    String who = visit.actor();
    String to = typed.strip();
    List<Long> ids = IdRanges.parse(ticked);
    if (ids.isEmpty()) {
      return visit.refused(
          ApprovalsPage.PATH, "Nothing was handed over, because no request was ticked.");
    } else if (!AddressParser.isMail(to) || to.equalsIgnoreCase(from)) {
      HttpProblem problem =
          new HttpProblem(
              422, "Give the mail address of one other person. Nothing was handed over.");
      return visit.refused(
          problem,
          PATH + "?from=" + URLEncoder.encode(from, UTF_8),
          "hand-over",
          "approvals",
          view(open(ids, from), from, to, reason));
    }
    long moved = 0;
    for (List<Long> some : Batches.of(ids, PAGE)) {
      List<ApprovalRequest> asks = open(some, from);
      moved +=
          store
              .db()
              .<Long>write(
                  sql ->
                      asks.stream()
                          .filter(
                              ask ->
                                  new HandOvers(store)
                                      .handOver(sql, ask, to, who, Causes.line(reason)))
                          .count());
    }
    String left =
        moved == ids.size()
            ? ""
            : " Left alone, being no longer open with "
                + from
                + ": "
                + Plural.of(ids.size() - moved, "request")
                + ".";
    return visit.done(
        ApprovalsPage.PATH,
        "Handed over to "
            + to
            + ": "
            + Plural.of(moved, "request")
            + ". If a mail cannot be delivered, it is listed here as stuck."
            + left);
  }

  /** Returns the requests with these ids that are still open and still belong to the approver. */
  private List<ApprovalRequest> open(List<Long> ids, String approver) {
    return store
        .db()
        .read(
            sql ->
                ids.stream()
                    .flatMap(id -> new ApprovalRequests(store).byId(sql, id).stream())
                    .filter(ask -> ask.isOpen() && ask.holder().equalsIgnoreCase(approver))
                    .toList());
  }

  private ObjectNode view(List<ApprovalRequest> asks, String from, String to, String reason) {
    List<Long> further =
        asks.stream().skip(ReviewPage.MOST_LISTED).map(ApprovalRequest::id).toList();
    ObjectNode view =
        Json.object()
            .put("from", from)
            .put("to", to)
            .put("reason", reason)
            .put("count", Plural.of(asks.size(), "request"))
            .put("further", IdRanges.text(further))
            .put("furtherCount", Plural.of(further.size(), "newer request"));
    view.putArray("asks")
        .addAll(
            asks.stream()
                .limit(ReviewPage.MOST_LISTED)
                .map(ask -> ApprovalsPage.row(ask, store.now()))
                .toList());
    return view;
  }
}
