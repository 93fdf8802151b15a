package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/**
 * The row of {@code invoice_request} that a run has claimed.
 *
 * @param shown the row as the run read it
 * @param keep the statuses that the run leaves as they are
 * @param claimedAt when the run was accepted; a row that was decided since then is never changed
 */
record RequestRow(JsonNode shown, List<String> keep, Instant claimedAt) {
  /** Whether the row is still what the approver saw. A matching row is locked until the commit. */
  boolean isAsShown(Sql sql) {
    return sql.exists(
        "select 1 from invoice_request where id = ? and amount = ? and upper(currency) = ? and trim(vendor) = ? and trim(invoice) = ? for update",
        shown.path("id").asLong(),
        new BigDecimal(shown.path("amount").asText()),
        shown.path("currency").asText(),
        shown.path("vendor").asText(),
        shown.path("invoice").asText());
  }

  /** Gives the row the entry's status. False if the row is no longer this run's to change. */
  boolean setStatus(Sql sql, JsonNode entry, @Nullable Instant decidedAt) {
    return sql.update(
            "update invoice_request set status = ?, approver = coalesce(?, approver), decided_at = ?, note = ?"
                + " where id = ? and pass = ? and not (status = any(?)) and (decided_at is null or decided_at < ?)",
            entry.path("status").asText(),
            entry.path("who").textValue(),
            decidedAt,
            entry.path("comment").textValue(),
            shown.path("id").asLong(),
            shown.path("pass").asInt(),
            keep.toArray(String[]::new),
            claimedAt)
        > 0;
  }
}
