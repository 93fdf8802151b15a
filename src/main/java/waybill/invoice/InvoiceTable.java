package waybill.invoice;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import waybill.data.table.Cell;
import waybill.data.table.FieldLabels;
import waybill.data.table.Table;
import waybill.data.table.TableReader;
import waybill.data.text.TableFiles;
import waybill.durable.Hold;

/** Reads requests from a CSV or XLSX file. If one row is bad, the whole file is refused. */
final class InvoiceTable {
  private static final int MOST_ROWS = 50_000;
  private static final int MOST_NAMED = 500;
  private static final FieldLabels LABELS =
      new FieldLabels(
          List.of(
              "invoice=invoice|invoice no|invoice nr|invoice number|invoice id",
              "vendor=vendor|vendor id|supplier|supplier id",
              "amount",
              "currency=currency|currency code"));

  /** Matches two cells that, joined by a comma, read as one amount such as 1,200 or 12,50. */
  private static final Pattern SPLIT_AMOUNT =
      Pattern.compile(
          "\\D{0,4}(?:\\d{1,3},\\d{3}(?:\\.\\d+)?|(?:\\d+|\\d{1,3}(?:[. ']\\d{3})+),\\d{1,2})(?: ?[\\p{Sc}A-Z]{1,3})?");

  private InvoiceTable() {}

  /** The requests by row number, as a spreadsheet counts rows. */
  static SortedMap<Long, InvoiceRequest> read(byte[] file) {
    Table table;
    try {
      table = TableReader.read(List.of(TableFiles.of(file)), LABELS, MOST_ROWS);
    } catch (Hold e) {
      throw new InvalidInput(String.valueOf(e.getMessage()));
    }
    SortedMap<Long, InvoiceRequest> requests = new TreeMap<>();
    Map<String, Long> firstRows = new HashMap<>();
    List<String> faults = new ArrayList<>();
    for (Table.Entry entry : table.entries()) {
      try {
        InvoiceRequest request = request(table, entry);
        requests.put(entry.row().number(), request);
        long first =
            firstRows.computeIfAbsent(
                (request.vendor() + "\n" + request.invoice()).toLowerCase(Locale.ROOT),
                name -> entry.row().number());
        String money = requireNonNull(requests.get(first)).money();
        if (!money.equals(request.money())) {
          throw new InvalidInput(
              "invoice %s of %s is in row %d too, with %s instead of %s"
                  .formatted(request.invoice(), request.vendor(), first, money, request.money()));
        }
      } catch (InvalidInput e) {
        faults.add("row " + entry.row().number() + ": " + e.getMessage());
      }
    }
    if (!faults.isEmpty()) {
      throw refusal(faults);
    }
    return requests;
  }

  /** Names each bad row on a line of its own. */
  static InvalidInput refusal(List<String> faults) {
    return new InvalidInput(
        (faults.size() == 1 ? "" : faults.size() + " rows are bad.\n")
            + faults.stream().limit(MOST_NAMED).collect(joining("\n"))
            + (faults.size() > MOST_NAMED
                ? "\nAnd " + (faults.size() - MOST_NAMED) + " more."
                : ""));
  }

  private static InvoiceRequest request(Table table, Table.Entry entry) {
    if (entry.problem() != null) {
      throw new InvalidInput(entry.problem());
    }
    Cell amount = table.cell(entry.row(), "amount");
    Optional<String> joined =
        table
            .cutOffFrom(entry.row(), "amount")
            .map(rest -> amount.text() + "," + rest)
            .filter(SPLIT_AMOUNT.asMatchPredicate());
    if (joined.isPresent()) {
      throw new InvalidInput(
          "the amount may be '"
              + joined.get()
              + "', cut in two at its comma. Put it in quotes or, if "
              + amount.text()
              + " is right, write it with two decimals");
    }
    ObjectNode fields = table.values(entry.row());
    BigDecimal exact = amount.number();
    if (exact != null) {
      fields.put(
          "amount", amount.text().replaceAll("\\P{Sc}", "") + AmountParser.unambiguous(exact));
    }
    return InvoiceRequest.of(fields);
  }
}
