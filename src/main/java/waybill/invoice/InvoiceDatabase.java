package waybill.invoice;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Database;
import waybill.durable.db.Postgres;
import waybill.durable.queue.Store;
import waybill.operate.api.Feature;

/** Access to the business's tables, which are in Waybill's database or on their own server. */
public final class InvoiceDatabase implements AutoCloseable {
  private static final int PAGE = 1000;

  private final Feature.Host host;
  private final Store store;
  private final @Nullable Postgres own;
  private @Nullable Database opened;

  /** If the feature may not reach out, the tables are in the store, whatever the settings say. */
  InvoiceDatabase(Feature.Host host) {
    this.host = host;
    this.store = host.store();
    this.own =
        Postgres.from(host.settings().group("invoices.db"))
            .filter(any -> host.mayReachOut())
            .orElse(null);
  }

  /**
   * The database with the business's tables. A separate server is opened at first use, so that its
   * outage stops no other flow.
   */
  public synchronized Database db() {
    if (own == null) {
      return store.db();
    }
    if (opened == null) {
      opened = Database.open(own, InvoiceTables.APART);
    }
    return opened;
  }

  /** The business's own server. It is empty if the tables are in Waybill's database. */
  public Optional<Postgres> apart() {
    return Optional.ofNullable(own);
  }

  public InvoiceImporter imports() {
    return new InvoiceImporter(this, store);
  }

  public InvoiceCorrections corrections() {
    return new InvoiceCorrections(this, store);
  }

  public RuleChanges ruleChanges() {
    return new RuleChanges(this, store, rights());
  }

  InvoiceRights rights() {
    return new InvoiceRights(this, store, new SuccessorRoute(host));
  }

  public ArrayNode rules() {
    return ApprovalRule.json(db().read(ApprovalRule::all));
  }

  /** How many requests have each status. */
  public Map<String, Integer> counts() {
    return db()
        .read(
            sql ->
                sql.list(
                    "select status, count(*) as n from invoice_request group by status",
                    row -> Map.entry(row.text("status"), row.count("n"))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** How many requests are on their way to a first approver. */
  public int notAskedYet() {
    return db().read(
            sql ->
                sql.count(
                    "select count(*) as n from invoice_request where approver is null and status in ('Pending', 'Claimed', 'In progress')"));
  }

  public List<ObjectNode> auditBefore(InvoiceFilter filter, long id, int most) {
    return db().read(sql -> AuditLog.before(sql, filter, id, most));
  }

  /** One request's entries, newest first. */
  public List<ObjectNode> auditOf(long request) {
    return db().read(sql -> AuditLog.ofRequest(sql, request));
  }

  /** Writes all matching entries of the audit, reading a page at a time. */
  public void writeAudit(OutputStream out, InvoiceFilter filter, boolean csv) throws IOException {
    LongFunction<List<ObjectNode>> page =
        after -> db().read(sql -> AuditLog.after(sql, filter, after, PAGE));
    Stream<ObjectNode> entries =
        Stream.iterate(
                page.apply(0),
                rows -> !rows.isEmpty(),
                rows -> page.apply(rows.get(rows.size() - 1).path("id").asLong()))
            .flatMap(List::stream);
    if (csv) {
      AuditLog.writeCsv(entries, out);
    } else {
      AuditLog.writeJson(entries, out);
    }
  }

  @Override
  public synchronized void close() {
    if (opened != null) {
      opened.close();
    }
  }
}
