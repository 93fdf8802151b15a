package waybill.invoice;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.StreamingOutput;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.data.text.LenientJson;
import waybill.durable.Hold;
import waybill.operate.auth.AccessRules;

/** The business's tables over HTTP. */
@Path("/api")
@Produces(MediaType.APPLICATION_JSON)
public final class InvoicesResource {
  private final InvoiceDatabase ledger;

  InvoicesResource(InvoiceDatabase ledger) {
    this.ledger = ledger;
  }

  @POST
  @Path("invoices/import")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode importTable(
      @Context SecurityContext user,
      @QueryParam("again") @DefaultValue("false") String again,
      byte @Nullable [] file) {
    if (!again.matches("true|false")) {
      throw new HttpProblem(400, "The parameter again must be true or false.");
    }
    String who = user.getUserPrincipal().getName();
    InvoiceImporter.Imported imported =
        ledger.imports().take(requireNonNullElse(file, new byte[0]), again.equals("true"), who);
    ObjectNode counts = Json.object().put("added", imported.added()).put("known", imported.known());
    return again.equals("true")
        ? counts.put(
            "askedAgain",
            ledger
                .corrections()
                .askAgain(
                    imported.again().stream().map(InvoiceImporter.Again::correction).toList(), who))
        : counts;
  }

  @GET
  @Path("approval-rules")
  @RolesAllowed(AccessRules.VIEWER)
  public JsonNode rules() {
    return ledger.rules();
  }

  @PUT
  @Path("approval-rules")
  @RolesAllowed(AccessRules.OPERATOR)
  public JsonNode replaceRules(@Context SecurityContext user, byte @Nullable [] body) {
    try {
      ledger
          .ruleChanges()
          .replace(
              LenientJson.parse(requireNonNullElse(body, new byte[0])),
              null,
              user.getUserPrincipal().getName());
    } catch (Hold e) {
      throw new HttpProblem(400, "The body cannot be read: " + e.getMessage());
    }
    return ledger.rules();
  }

  @GET
  @Path("approvals/audit")
  @Produces({MediaType.APPLICATION_JSON, "text/csv"})
  @RolesAllowed(AccessRules.VIEWER)
  public Response audit(
      @QueryParam("format") @DefaultValue("") String format,
      @HeaderParam("Accept") @DefaultValue("") String accept) {
    boolean csv =
        format.equalsIgnoreCase("csv") || (format.isEmpty() && accept.startsWith("text/csv"));
    return download(ledger, csv, out -> ledger.writeAudit(out, InvoiceFilter.ALL, csv));
  }

  /** Builds the reply that streams the audit as CSV or JSON. */
  public static Response download(InvoiceDatabase ledger, boolean csv, StreamingOutput body) {
    ledger.auditOf(0); // a database that is down must give 503, not a short file
    return csv
        ? Response.ok(body, "text/csv; charset=utf-8")
            .header("Content-Disposition", "attachment; filename=audit.csv")
            .build()
        : Response.ok(body, MediaType.APPLICATION_JSON).build();
  }
}
