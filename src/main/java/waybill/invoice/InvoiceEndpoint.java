package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.data.text.LenientJson;
import waybill.durable.ActionEndpoint;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.Sets;
import waybill.durable.db.Sql;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.Claim;

/**
 * {@code invoice:add} makes a caller's request a row. {@code invoice:record} appends the body to
 * the audit and gives the row the body's status, in one transaction that is safe to repeat.
 */
@RegisterForReflection
@UriEndpoint(scheme = "invoice", title = "Invoice", syntax = "invoice:ACTION", producerOnly = true)
@Sets(
    name = "id",
    by = {"add"},
    description = "The id of the request's row.")
public final class InvoiceEndpoint extends ActionEndpoint {
  private final InvoiceDatabase ledger;
  private final Clock clock;

  @UriPath(
      enums = "add,record",
      description =
          "The action: add stores the body as an invoice request. The action record appends"
              + " the body to the audit, and gives the request the body's status.")
  private String action = "";

  @UriParam(
      description =
          "The statuses that are never overwritten. A request that has one of them keeps it.")
  @Metadata(applicableFor = "record")
  private List<String> keep = List.of();

  @UriParam(
      description =
          "The status to give a request that has changed since its approver saw it. Without"
              + " this option, the step is held instead.")
  @Metadata(applicableFor = "record")
  private @Nullable String ifChanged;

  public InvoiceEndpoint(InvoiceDatabase ledger, Clock clock) {
    this.ledger = ledger;
    this.clock = clock;
  }

  @Override
  public boolean needsStep() {
    return action.equals("record");
  }

  @Override
  protected Processor action() {
    return action.equals("add") ? this::add : this::record;
  }

  private void add(Exchange exchange) {
    try {
      InvoiceRequest request =
          InvoiceRequest.of(LenientJson.parse(ExchangePayloads.bodyInUtf8(exchange).body()));
      exchange.setVariable("id", ledger.db().<Long>write(request::addTo));
    } catch (InvalidInput e) {
      throw new GiveUp(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Records the body. A body with {@code at} and {@code status} is a decision. If the decision does
   * not count because the row has changed, the body gains {@code changed}.
   */
  private void record(Exchange exchange) throws InvalidPayloadException {
    Claim claim = Attempt.of(exchange).claim();
    ObjectNode entry = exchange.getMessage().getMandatoryBody(JsonNode.class).deepCopy();
    RequestRow row =
        new RequestRow(Json.of(exchange.getVariable("request")), keep, claim.origin().receivedAt());
    // The audit key depends on the entry and not on the step, because either its own step or an
    // undo may write the same decision.
    String key = Digest.of(claim.origin().key(), Json.text(entry));
    if (entry.hasNonNull("at") && entry.hasNonNull("status")) {
      if (!ledger.db().write(sql -> decide(sql, key, row, entry))) {
        exchange.getMessage().setBody(entry.put("changed", true));
      }
      return;
    }
    ledger
        .db()
        .change(
            sql -> {
              if (AuditLog.has(
                  sql,
                  AuditLog.askedAgainKey(
                      row.shown().path("id").asLong(), row.shown().path("pass").asInt()))) {
                return; // a correction has replaced this run
              }
              boolean isNew =
                  AuditLog.append(
                      sql,
                      key,
                      entry.hasNonNull("at")
                          ? Instant.parse(entry.path("at").asText())
                          : clock.instant(),
                      row.shown(),
                      entry);
              // A step that has waited starts from its top, and must not take back what happened
              // since.
              if (isNew && entry.hasNonNull("status")) {
                row.setStatus(sql, entry, null);
              }
            });
  }

  /**
   * Records the decision, and returns whether it counts. A repeat returns what the first call did,
   * whatever has become of the row since.
   */
  private boolean decide(Sql sql, String key, RequestRow row, JsonNode decision) {
    String changedKey = key + " changed";
    Instant at = Instant.parse(decision.path("at").asText());
    if (!AuditLog.append(sql, key, at, row.shown(), decision)) {
      return !AuditLog.has(sql, changedKey);
    }
    if (row.isAsShown(sql) && row.setStatus(sql, decision, at)) {
      return true;
    }
    String what = "changed while it was being approved";
    if (ifChanged == null) {
      throw new Hold("the invoice was " + what + ", and invoice:record has no ifChanged");
    }
    ObjectNode change =
        Json.object().put("event", "changed").put("status", ifChanged).put("comment", what);
    AuditLog.append(sql, changedKey, clock.instant(), row.shown(), change);
    row.setStatus(sql, change, null);
    return false;
  }
}
