package waybill.data.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import waybill.base.Json;

/**
 * Writes rows as a CSV file that a spreadsheet opens with its accents, and in which no text is a
 * formula.
 */
public final class CsvWriter {
  /**
   * Where a spreadsheet would take a formula to begin. Some start a new cell after a semicolon, a
   * tab or a line break.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(^|[;\\t\\r\\n])(?=[\\s\\h\"]*+[=+\\-@＝＋－＠])");

  private CsvWriter() {}

  /**
   * Writes CSV in UTF-8, with an apostrophe before each text that would be a formula. With {@code
   * marked}, it begins with the byte-order mark by which Excel knows the charset.
   */
  public static void write(
      List<String> headings, Iterator<? extends JsonNode> rows, OutputStream out, boolean marked)
      throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    text.write(marked ? "\uFEFF" : "");
    CSVPrinter csv = new CSVPrinter(text, CSVFormat.RFC4180);
    if (!headings.isEmpty()) {
      csv.printRecord(headings.stream().map(CsvWriter::inert).toList());
    }
    while (rows.hasNext()) {
      JsonNode row = rows.next();
      csv.printRecord(
          headings.stream()
              .map(row::path)
              .map(cell -> cell.isNumber() ? Json.shown(cell) : inert(Json.shown(cell)))
              .toList());
    }
    text.flush();
  }

  private static String inert(String cell) {
    return FORMULA.matcher(cell).replaceAll("$1'");
  }
}
