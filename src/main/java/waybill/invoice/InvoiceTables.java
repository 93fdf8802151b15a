package waybill.invoice;

import java.util.List;
import waybill.durable.db.FeatureTables;
import waybill.durable.db.Schema;

/** The invoices' tables. */
public final class InvoiceTables implements FeatureTables {
  /** These tables alone, in a database that holds others too. */
  static final Schema APART = new Schema("waybill_invoice_history", new InvoiceTables().scripts());

  @Override
  public List<String> scripts() {
    return List.of(
        "db/invoices/V4__invoices.sql",
        "db/invoices-postgres/V5__audit_is_append_only.sql",
        "db/invoices/V13__rule_changes.sql",
        "db/invoices/V19__rule_history.sql");
  }

  @Override
  public List<String> records() {
    return List.of("invoice_request", "approval_audit");
  }
}
