package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import waybill.base.Json;
import waybill.durable.db.Sql;

/** An invoice to approve. Its vendor and number together identify it, ignoring case. */
record InvoiceRequest(String vendor, String invoice, BigDecimal amount, String currency) {
  private static final Pattern EDGES = Pattern.compile("^[\\s\\h\\p{Cf}]+|[\\s\\h\\p{Cf}]+$");

  /** Reads and checks an object with the fields vendor, invoice, amount and currency. */
  static InvoiceRequest of(JsonNode fields) {
    String currency = AmountParser.currency(text(fields, "currency"));
    String invoice = text(fields, "invoice");
    if (invoice.matches("\\d([.,]\\d+)?E\\+\\d+")) {
      throw new InvalidInput(
          "the invoice number '"
              + invoice
              + "' was rounded by a spreadsheet. Format its column as text.");
    }
    return new InvoiceRequest(
        text(fields, "vendor"),
        invoice,
        AmountParser.of(fields.path("amount"), currency),
        currency);
  }

  private static String text(JsonNode fields, String name) {
    String raw = fields.path(name).isValueNode() ? fields.path(name).asText("") : "";
    String text =
        raw.length() > 400 ? raw : EDGES.matcher(raw).replaceAll("").replace('\u00A0', ' ');
    if (text.isEmpty()) {
      throw new InvalidInput("the " + name + " is missing");
    }
    if (text.length() > 200 || text.chars().anyMatch(Character::isISOControl)) {
      throw new InvalidInput("the " + name + " must be one line of up to 200 characters");
    }
    return text;
  }

  /**
   * Adds the request as claimed unless it is stored already, and returns its row's id. It is
   * refused if the stored request has another amount or currency.
   */
  long addTo(Sql sql) {
    Optional<Invoice> known = Invoice.byName(sql, vendor, invoice);
    known.ifPresent(this::requireSameAs);
    return known.map(Invoice::id).orElseGet(() -> insert(sql, "Claimed", 1));
  }

  long insert(Sql sql) {
    return insert(sql, "Pending", 0);
  }

  private long insert(Sql sql, String status, int pass) {
    return sql.insert(
        "insert into invoice_request (vendor, invoice, amount, currency, status, pass) values (?, ?, ?, ?, ?, ?)",
        vendor,
        invoice,
        amount,
        currency,
        status,
        pass);
  }

  /** Such as "12.50 EUR". */
  String money() {
    return amount.toPlainString() + " " + currency;
  }

  void requireSameAs(Invoice known) {
    if (!known.money().equals(money())) {
      String advice =
          known.isCorrectable()
              ? ". To correct it and ask again, upload it in the console, or import it with ?again=true"
              : known.status().equals("Approved")
                  ? ", and is approved"
                  : ". If that amount is wrong, cancel its run first";
      throw new InvalidInput(
          "invoice %s of %s is already there with the amount %s, not %s%s"
              .formatted(invoice, vendor, known.money(), money(), advice));
    }
  }

  /** The request with its row's id, in the form that {@link AuditLog#append} takes. */
  ObjectNode toJson(long id) {
    return Json.object()
        .put("id", id)
        .put("vendor", vendor)
        .put("invoice", invoice)
        .put("amount", amount)
        .put("currency", currency);
  }
}
