package waybill.invoice;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import waybill.base.Plural;
import waybill.durable.db.Sql;
import waybill.durable.history.ActivityEntry;
import waybill.durable.queue.Store;

/** Imports files of invoice requests. */
public record InvoiceImporter(InvoiceDatabase ledger, Store store) {
  /**
   * The result of an import.
   *
   * @param known how many rows were known already, including those in {@code again}
   * @param again the known requests that were cancelled or rejected, or are held with another
   *     amount. The import has not changed them
   */
  public record Imported(int added, int known, List<Again> again) {}

  /** A stored request, and the file's version of it. */
  public record Again(Invoice stored, InvoiceCorrections.Correction correction) {}

  /**
   * Imports the file whole, or not at all.
   *
   * @param mayCorrect whether the file may give a correctable request another amount
   */
  public Imported take(byte[] file, boolean mayCorrect, String who) {
    Imported imported =
        InvalidInput.asProblem(
            "Nothing was imported: ",
            () -> {
              SortedMap<Long, InvoiceRequest> requests = InvoiceTable.read(file);
              return ledger.db().write(sql -> add(sql, requests, mayCorrect, who));
            });
    if (imported.added() > 0) {
      store
          .db()
          .change(
              sql ->
                  ActivityEntry.record(
                      sql,
                      store.now(),
                      who,
                      "imported " + Plural.of(imported.added(), "invoice request"),
                      null));
    }
    return imported;
  }

  private Imported add(
      Sql sql, SortedMap<Long, InvoiceRequest> requests, boolean mayCorrect, String who) {
    int added = 0;
    List<String> faults = new ArrayList<>();
    Set<Again> again = new LinkedHashSet<>();
    for (Map.Entry<Long, InvoiceRequest> row : requests.entrySet()) {
      InvoiceRequest request = row.getValue();
      Invoice known = Invoice.byName(sql, request.vendor(), request.invoice()).orElse(null);
      if (known == null) {
        AuditLog.append(
            sql, store.now(), request.toJson(request.insert(sql)), "uploaded", who, null);
        added++;
        continue;
      }
      try {
        if (!mayCorrect || !known.isCorrectable()) {
          request.requireSameAs(known);
        }
      } catch (InvalidInput e) {
        faults.add("row " + row.getKey() + ": " + e.getMessage());
      }
      if (known.isCorrectable()
          && !(known.status().equals("Held") && known.money().equals(request.money()))) {
        again.add(
            new Again(
                known,
                new InvoiceCorrections.Correction(
                    known.id(), known.pass(), request.amount(), request.currency())));
      }
    }
    if (!faults.isEmpty()) {
      throw InvoiceTable.refusal(faults);
    }
    return new Imported(added, requests.size() - added, List.copyOf(again));
  }
}
