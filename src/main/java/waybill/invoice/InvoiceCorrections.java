package waybill.invoice;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.db.Sql;
import waybill.durable.history.ActivityEntry;
import waybill.durable.queue.Store;

/**
 * Asks again about requests that were held, rejected or cancelled, with the amount that a person
 * gives.
 */
public record InvoiceCorrections(InvoiceDatabase ledger, Store store) {
  /**
   * The right amount of one request.
   *
   * @param pass the row's pass number when the person saw it, so that a repeated form changes
   *     nothing once the row has been claimed again
   */
  public record Correction(long id, int pass, BigDecimal amount, String currency) {
    /** Parses what a person has typed. A bad amount or currency is refused with a 422. */
    public static Correction of(long id, int pass, String amount, String currency) {
      return InvalidInput.asProblem(
          "Nothing was changed: ",
          () -> {
            String code = AmountParser.currency(currency);
            return new Correction(id, pass, AmountParser.parse(amount, code), code);
          });
    }
  }

  /**
   * Applies the corrections, and returns how many requests are asked again. A request that has been
   * claimed again since the person saw it, or is no longer correctable, is left alone.
   */
  public int askAgain(List<Correction> corrections, String who) {
    Map<Long, Long> heldRuns = new InvoiceRuns(store).heldByRequest();
    int asked = 0;
    for (Correction correction : corrections) {
      Long run = heldRuns.get(correction.id());
      Optional<Invoice> seen = ledger.db().read(sql -> asSeen(sql, correction));
      if (seen.isEmpty() || (run == null && seen.get().status().equals("Held"))) {
        continue; // a held request whose run has been retried is on its way to an approver
      }
      // The row comes first, so that the audit does not take the end of the held run for a cancel.
      if (ledger.db().<Boolean>write(sql -> correct(sql, correction, who))) {
        asked++;
        if (run != null) {
          store.db().change(sql -> store.runs().cancelBy(sql, run, who));
        }
      }
    }
    String what = "asked again about " + Plural.of(asked, "invoice request");
    if (asked > 0) {
      store.db().change(sql -> ActivityEntry.record(sql, store.now(), who, what, null));
    }
    return asked;
  }

  private static Optional<Invoice> asSeen(Sql sql, Correction correction) {
    return Invoice.byId(sql, correction.id())
        .filter(row -> row.pass() == correction.pass() && row.isCorrectable());
  }

  private boolean correct(Sql sql, Correction correction, String who) {
    Invoice before = asSeen(sql, correction).orElse(null);
    if (before == null
        || sql.update(
                "update invoice_request set amount = ?, currency = ?, status = 'Pending', approver = null, decided_at = null, note = null where id = ? and pass = ? and status = any(?)",
                correction.amount(),
                correction.currency(),
                before.id(),
                before.pass(),
                Invoice.CORRECTABLE.toArray(String[]::new))
            == 0) {
      return false;
    }
    InvoiceRequest now =
        new InvoiceRequest(
            before.vendor(), before.invoice(), correction.amount(), correction.currency());
    AuditLog.append(
        sql,
        AuditLog.askedAgainKey(before.id(), before.pass()),
        store.now(),
        now.toJson(before.id()),
        Json.object()
            .put("event", "asked-again")
            .put("who", who)
            .put("comment", "it was " + before.money()));
    return true;
  }
}
