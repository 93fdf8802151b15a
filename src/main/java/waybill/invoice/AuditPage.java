package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.time.Instant;
import java.util.List;
import waybill.base.Json;
import waybill.operate.api.ListQuery;
import waybill.operate.auth.AccessRules;
import waybill.operate.console.ApprovalsPage;
import waybill.operate.console.ConsoleRequest;

/** The audit of the invoice approvals. */
@Path(ApprovalsPage.PATH)
@RolesAllowed(AccessRules.VIEWER)
public final class AuditPage {
  private static final int PAGE = 50;
  private static final List<String> EVENTS =
      List.of(
          "uploaded",
          "received",
          "held",
          "asked",
          "handed-over",
          "escalated",
          "unanswered",
          "approved",
          "rejected",
          "changed",
          "cancelled",
          "asked-again",
          "rules-changed");

  private final InvoiceDatabase ledger;
  private final ConsoleRequest visit;

  AuditPage(InvoiceDatabase ledger, ConsoleRequest visit) {
    this.ledger = ledger;
    this.visit = visit;
  }

  @GET
  @Path("audit")
  public Response list(@Context UriInfo uri) {
    ListQuery query = visit.query(uri);
    List<ObjectNode> page =
        ledger.auditBefore(InvoicesPage.filter(query), query.before(), PAGE + 1);
    ObjectNode view =
        Json.object()
            .put("tab", "audit")
            .put("next", page.size() > PAGE ? page.get(PAGE - 1).path("id").asLong() : 0);
    view.put("filter", ConsoleRequest.filter(query, InvoicesPage.FILTERS, view))
        .set("states", Json.of(EVENTS));
    return visit.page(
        "invoice/audit",
        "approvals",
        view.set("audit", rows(page.subList(0, Math.min(PAGE, page.size())), visit)));
  }

  /** The file begins with a byte-order mark, because only then does Excel read it as UTF-8. */
  @GET
  @Path("audit.csv")
  public Response download(@Context UriInfo uri) {
    InvoiceFilter filter = InvoicesPage.filter(visit.query(uri));
    return InvoicesResource.download(
        ledger,
        true,
        out -> {
          out.write("\uFEFF".getBytes(UTF_8));
          ledger.writeAudit(out, filter, true);
        });
  }

  static ArrayNode rows(List<ObjectNode> entries, ConsoleRequest visit) {
    return Json.array()
        .addAll(
            entries.stream()
                .map(
                    entry ->
                        withChanges(entry)
                            .put("at", visit.time(Instant.parse(entry.path("at").asText()))))
                .toList());
  }

  /** Says in words which rules an entry has removed and added. */
  private static ObjectNode withChanges(ObjectNode entry) {
    ArrayNode lines = entry.putArray("changes");
    if (entry.path("event").asText().equals("rules-changed")) {
      JsonNode change = Json.parse(entry.path("comment").asText());
      List<String> before = inWords(change.path("before"));
      List<String> after = inWords(change.path("after"));
      before.stream()
          .filter(rule -> !after.contains(rule))
          .forEach(rule -> lines.add("Removed: " + rule));
      after.stream()
          .filter(rule -> !before.contains(rule))
          .forEach(rule -> lines.add("Added: " + rule));
    }
    return entry;
  }

  private static List<String> inWords(JsonNode rules) {
    return rules.valueStream().map(rule -> ApprovalRule.stored(rule).inWords()).toList();
  }
}
