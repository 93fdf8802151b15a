package waybill.invoice;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.jboss.resteasy.reactive.multipart.FileUpload;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.operate.auth.AccessRules;
import waybill.operate.console.ApprovalsPage;
import waybill.operate.console.ConsoleRequest;

/**
 * The page that imports a file of invoices. A known invoice goes to an approver again only after
 * the operator has confirmed that.
 */
@Path(ApprovalsPage.PATH + "/import")
@RolesAllowed(AccessRules.OPERATOR)
public final class ImportPage {
  private static final int MOST_OFFERED = 1000;

  private final InvoiceDatabase ledger;
  private final ConsoleRequest visit;

  ImportPage(InvoiceDatabase ledger, ConsoleRequest visit) {
    this.ledger = ledger;
    this.visit = visit;
  }

  @GET
  public Response form() {
    return visit.page("invoice/import", "approvals", view());
  }

  @POST
  @Consumes(MediaType.MULTIPART_FORM_DATA)
  public Response upload(@FormParam("file") @Nullable FileUpload file) throws IOException {
    String who = visit.actor();
    String address = ApprovalsPage.PATH + "/import";
    try {
      InvoiceImporter.Imported imported =
          ledger
              .imports()
              .take(
                  file == null ? new byte[0] : Files.readAllBytes(file.uploadedFile()), true, who);
      String counts =
          "Added: "
              + Plural.of(imported.added(), "request")
              + "."
              + (imported.known() == 0 ? "" : " Known already: " + imported.known() + ".");
      if (imported.again().isEmpty()) {
        return visit.done(ApprovalsPage.PATH, counts);
      }
      ObjectNode view =
          view()
              .put("notice", counts)
              .put("address", address)
              .put("more", Math.max(0, imported.again().size() - MOST_OFFERED));
      view.putArray("again")
          .addAll(imported.again().stream().limit(MOST_OFFERED).map(ImportPage::row).toList());
      return visit.page("invoice/import", "approvals", view);
    } catch (HttpProblem problem) {
      return visit.refused(problem, address, "invoice/import", "approvals", view());
    }
  }

  private static ObjectNode view() {
    return Json.object().put("tab", "import").set("again", Json.array());
  }

  private static ObjectNode row(InvoiceImporter.Again again) {
    InvoiceCorrections.Correction now = again.correction();
    return InvoicesPage.row(again.stored())
        .put("inFile", now.amount().toPlainString() + " " + now.currency())
        .put(
            "value",
            now.id()
                + " "
                + now.pass()
                + " "
                + AmountParser.unambiguous(now.amount())
                + " "
                + now.currency());
  }

  @POST
  @Path("again")
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response askAgain(@FormParam("again") List<String> ticked) {
    String who = visit.actor();
    if (ticked.isEmpty()) {
      return visit.refused(
          ApprovalsPage.PATH, "No invoice is asked again, because none was ticked.");
    }
    int asked =
        ledger.corrections().askAgain(ticked.stream().map(ImportPage::correction).toList(), who);
    String left =
        asked == ticked.size()
            ? ""
            : " Left alone, having changed since you saw the list: "
                + (ticked.size() - asked)
                + ".";
    return visit.done(
        ApprovalsPage.PATH, "Asked again: " + Plural.of(asked, "invoice") + "." + left);
  }

  private static InvoiceCorrections.Correction correction(String value) {
    if (!value.matches("\\d{1,18} \\d{1,9} \\S+ \\S+")) {
      throw new HttpProblem(400, "The list of invoices is damaged. Nothing was changed.");
    }
    String[] parts = value.split(" ", -1);
    return InvoiceCorrections.Correction.of(
        Long.parseLong(parts[0]), Integer.parseInt(parts[1]), parts[2], parts[3]);
  }
}
