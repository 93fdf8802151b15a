package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.data.table.CsvWriter;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/** The audit table. Nothing here, or anywhere in Waybill, changes or removes an entry. */
final class AuditLog {
  private static final List<String> COLUMNS =
      List.of(
          "id",
          "at",
          "event",
          "requestId",
          "vendor",
          "invoice",
          "amount",
          "currency",
          "who",
          "proof",
          "comment");

  private static final String FILTER = InvoiceFilter.on("who", "event");

  private AuditLog() {}

  /**
   * Adds the entry, with the request as its run saw it. Returns false, and adds nothing, if an
   * entry with that key exists.
   */
  static boolean append(Sql sql, String key, Instant at, JsonNode request, JsonNode entry) {
    if (has(sql, key)) {
      return false;
    }
    sql.update(
        "insert into approval_audit (entry_key, happened_at, event, request_id, vendor, invoice, amount, currency, who, proof, remark)"
            + " values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        key,
        at,
        entry.path("event").textValue(),
        request.has("id") ? request.path("id").asLong() : null,
        request.path("vendor").textValue(),
        request.path("invoice").textValue(),
        request.has("amount") ? new BigDecimal(request.path("amount").asText()) : null,
        request.path("currency").textValue(),
        (entry.has("by") ? entry.path("by") : entry.path("who")).textValue(),
        entry.path("proof").textValue(),
        entry.path("comment").textValue());
    return true;
  }

  /** Adds an entry for something that a person has done just now. */
  static void append(
      Sql sql, Instant at, JsonNode request, String event, String who, @Nullable String comment) {
    append(
        sql,
        UUID.randomUUID().toString(),
        at,
        request,
        Json.object().put("event", event).put("who", who).put("comment", comment));
  }

  /** The key of the entry by which a person has ended that pass of a request, to ask again. */
  static String askedAgainKey(long request, int pass) {
    return "asked again " + request + "." + pass;
  }

  static boolean has(Sql sql, String key) {
    return sql.exists("select 1 from approval_audit where entry_key = ?", key);
  }

  /** Entries after the given id, oldest first. */
  static List<ObjectNode> after(Sql sql, InvoiceFilter filter, long id, int most) {
    return filter.list(
        sql,
        "select * from approval_audit where id > ? and " + FILTER + " order by id limit " + most,
        AuditLog::entry,
        id);
  }

  /** Entries before the given id, newest first. */
  static List<ObjectNode> before(Sql sql, InvoiceFilter filter, long id, int most) {
    return filter.list(
        sql,
        "select * from approval_audit where id < ? and "
            + FILTER
            + " order by id desc limit "
            + most,
        AuditLog::entry,
        id);
  }

  static List<ObjectNode> ofRequest(Sql sql, long id) {
    return sql.list(
        "select * from approval_audit where request_id = ? order by id desc", AuditLog::entry, id);
  }

  private static ObjectNode entry(Row row) {
    return Json.object()
        .put("id", row.number("id"))
        .put("at", row.time("happened_at").toString())
        .put("event", row.text("event"))
        .put(
            "requestId",
            Optional.ofNullable(row.textOrNull("request_id")).map(Long::valueOf).orElse(null))
        .put("vendor", row.textOrNull("vendor"))
        .put("invoice", row.textOrNull("invoice"))
        .put(
            "amount",
            Optional.ofNullable(row.textOrNull("amount"))
                .map(BigDecimal::new)
                .map(AmountParser::plain)
                .orElse(null))
        .put("currency", row.textOrNull("currency"))
        .put("who", row.textOrNull("who"))
        .put("proof", row.textOrNull("proof"))
        .put("comment", row.textOrNull("remark"));
  }

  static void writeJson(Stream<ObjectNode> entries, OutputStream bytes) throws IOException {
    Writer out = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8));
    String separator = "";
    out.write('[');
    for (Iterator<ObjectNode> each = entries.iterator(); each.hasNext(); separator = ",\n") {
      out.write(separator + Json.text(each.next()));
    }
    out.write("]\n");
    out.flush();
  }

  static void writeCsv(Stream<ObjectNode> entries, OutputStream out) throws IOException {
    CsvWriter.write(COLUMNS, entries.iterator(), out, false);
  }
}
