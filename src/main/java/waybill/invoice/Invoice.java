package waybill.invoice;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * A row of {@code invoice_request}.
 *
 * @param pass how often it has been claimed
 */
public record Invoice(
    long id,
    int pass,
    String vendor,
    String invoice,
    BigDecimal amount,
    String currency,
    String status,
    @Nullable String approver,
    @Nullable String note) {
  public static final List<String> STATUSES =
      List.of("Pending", "Claimed", "In progress", "Held", "Approved", "Rejected", "Cancelled");
  static final List<String> CORRECTABLE = List.of("Held", "Rejected", "Cancelled");
  private static final String FILTER = InvoiceFilter.on("approver", "status");

  /** How many requests there are in one currency, and their sum. */
  public record Total(String currency, int count, BigDecimal amount) {}

  /** Whether the request may be corrected and asked again. An approved request never may. */
  public boolean isCorrectable() {
    return CORRECTABLE.contains(status);
  }

  /** Such as "12.50 EUR". */
  public String money() {
    return amount.toPlainString() + " " + currency;
  }

  public static Optional<Invoice> byId(Sql sql, long id) {
    return sql.first("select * from invoice_request where id = ?", Invoice::from, id);
  }

  static Optional<Invoice> byName(Sql sql, String vendor, String invoice) {
    return sql.first(
        "select * from invoice_request where natural_key = lower(?) || chr(31) || lower(?)",
        Invoice::from,
        vendor,
        invoice);
  }

  /** The matching requests below that id, newest first. */
  public static List<Invoice> before(Sql sql, InvoiceFilter filter, long id, int most) {
    return filter.list(
        sql,
        "select * from invoice_request where id < ? and "
            + FILTER
            + " order by id desc limit "
            + most,
        Invoice::from,
        id);
  }

  public static List<Total> totals(Sql sql, InvoiceFilter filter) {
    return filter.list(
        sql,
        "select upper(currency) as code, count(*) as n, sum(amount) as amount from invoice_request where id > ? and "
            + FILTER
            + " group by upper(currency) order by 1",
        row ->
            new Total(
                row.text("code"),
                row.count("n"),
                AmountParser.plain(new BigDecimal(row.text("amount")))),
        0);
  }

  private static Invoice from(Row row) {
    return new Invoice(
        row.number("id"),
        row.count("pass"),
        row.text("vendor").strip(),
        row.text("invoice").strip(),
        AmountParser.plain(new BigDecimal(row.text("amount"))),
        row.text("currency").toUpperCase(Locale.ROOT),
        row.text("status"),
        row.textOrNull("approver"),
        row.textOrNull("note"));
  }
}
