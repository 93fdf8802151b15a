package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.operate.api.ListQuery;
import waybill.operate.auth.AccessRules;
import waybill.operate.console.ConsoleRequest;

/** The list of invoice requests, and each request's page with its audit and correction form. */
@Path(InvoicesPage.PATH)
@RolesAllowed(AccessRules.VIEWER)
public final class InvoicesPage {
  static final String PATH = "/console/approvals/invoices";
  static final List<String> FILTERS = List.of("approver", "vendor", "state");
  private static final int PAGE = 50;

  private final InvoiceDatabase ledger;
  private final ConsoleRequest visit;

  InvoicesPage(InvoiceDatabase ledger, ConsoleRequest visit) {
    this.ledger = ledger;
    this.visit = visit;
  }

  static InvoiceFilter filter(ListQuery query) {
    return new InvoiceFilter(
        query.text("approver").orElse(""),
        query.text("vendor").orElse(""),
        query.text("state").orElse(""));
  }

  @GET
  public Response list(@Context UriInfo uri) {
    ListQuery query = visit.query(uri);
    List<Invoice> page =
        ledger.db().read(sql -> Invoice.before(sql, filter(query), query.before(), PAGE + 1));
    List<Invoice.Total> totals = ledger.db().read(sql -> Invoice.totals(sql, filter(query)));
    ObjectNode view =
        Json.object()
            .put("tab", "invoices")
            .put("next", page.size() > PAGE ? page.get(PAGE - 1).id() : 0)
            .put(
                "total",
                Plural.of(totals.stream().mapToLong(Invoice.Total::count).sum(), "invoice"))
            .put(
                "sums",
                totals.stream()
                    .map(total -> total.amount().toPlainString() + " " + total.currency())
                    .collect(joining(", ")));
    view.put("filter", ConsoleRequest.filter(query, FILTERS, view))
        .set("states", Json.of(Invoice.STATUSES));
    view.putArray("invoices").addAll(page.stream().limit(PAGE).map(InvoicesPage::row).toList());
    return visit.page("invoice/invoices", "approvals", view);
  }

  static ObjectNode row(Invoice invoice) {
    return Json.object()
        .put("id", invoice.id())
        .put("pass", invoice.pass())
        .put("invoice", invoice.invoice())
        .put("vendor", invoice.vendor())
        .put("amount", invoice.amount().toPlainString())
        .put("currency", invoice.currency())
        .put("status", invoice.status())
        .put("kind", invoice.status().toLowerCase(Locale.ROOT))
        .put("approver", invoice.approver())
        .put("note", invoice.note());
  }

  @GET
  @Path("{id}")
  public Response show(@PathParam("id") long id) {
    return visit.page("invoice/invoice", "approvals", view(id));
  }

  @POST
  @Path("{id}")
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @RolesAllowed(AccessRules.OPERATOR)
  public Response askAgain(
      @PathParam("id") long id,
      @FormParam("pass") int pass,
      @FormParam("amount") @DefaultValue("") String amount,
      @FormParam("currency") @DefaultValue("") String currency) {
    String who = visit.actor();
    String page = PATH + "/" + id;
    try {
      return ledger
                  .corrections()
                  .askAgain(
                      List.of(InvoiceCorrections.Correction.of(id, pass, amount, currency)), who)
              > 0
          ? visit.done(page, "The invoice is asked again.")
          : visit.refused(
              page, "Nothing was changed, because the invoice has moved on since you saw it.");
    } catch (HttpProblem problem) {
      return visit.refused(
          problem,
          page,
          "invoice/invoice",
          "approvals",
          view(id).put("typed", true).put("typedAmount", amount).put("typedCurrency", currency));
    }
  }

  private ObjectNode view(long id) {
    Invoice invoice =
        ledger
            .db()
            .read(sql -> Invoice.byId(sql, id))
            .orElseThrow(() -> new HttpProblem(404, "There is no invoice request " + id + "."));
    String amount = AmountParser.unambiguous(invoice.amount());
    return row(invoice)
        .put("tab", "invoices")
        .put("correctable", invoice.isCorrectable())
        .put("typed", false)
        .put("typedAmount", amount)
        .put("typedCurrency", invoice.currency())
        .put(
            "runs",
            "flow="
                + InvoiceRuns.FLOW
                + "&q="
                + URLEncoder.encode(invoice.vendor() + " " + invoice.invoice(), UTF_8))
        .set("audit", AuditPage.rows(ledger.auditOf(id), visit));
  }
}
