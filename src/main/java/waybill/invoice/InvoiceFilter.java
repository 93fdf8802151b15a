package waybill.invoice;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * Which requests or audit entries to list. Case is ignored, and an empty text matches all.
 *
 * @param approver a whole address
 * @param vendor a part of the vendor's name, or of the invoice's number
 * @param state a request's status, or an entry's event
 */
public record InvoiceFilter(String approver, String vendor, String state) {
  public static final InvoiceFilter ALL = new InvoiceFilter("", "", "");

  /** The filter's SQL condition, for a table with the approver and the state in these columns. */
  static String on(String approverColumn, String stateColumn) {
    return "? in ('', lower(%s)) and position(? in lower(coalesce(vendor || ' ' || invoice, ''))) > 0 and ? in ('', lower(%s))"
        .formatted(approverColumn, stateColumn);
  }

  /** Runs a query whose first parameter is the id, followed by the parameters of {@link #on}. */
  <T> List<T> list(Sql sql, String query, Function<Row, T> mapper, long id) {
    return sql.list(
        query,
        mapper,
        id,
        approver.toLowerCase(Locale.ROOT),
        vendor.toLowerCase(Locale.ROOT),
        state.toLowerCase(Locale.ROOT));
  }
}
