package waybill.data.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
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
import org.dhatim.fastexcel.Worksheet;
import waybill.base.Json;
import waybill.durable.Hold;

/**
 * Writes rows as a file that a spreadsheet opens with its accents, and in which no text is a
 * formula.
 */
public final class TableWriter {
  /**
   * Where a spreadsheet would take a formula to begin. Some start a new cell after a semicolon, a
   * tab or a line break.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(^|[;\\t\\r\\n])(?=[\\s\\h\"]*+[=+\\-@＝＋－＠])");

  private static final int MOST_DIGITS = 15;
  private static final int LONGEST_CELL = 32_767;
  private static final int ROWS_IN_MEMORY = 1000;

  private TableWriter() {}

  /**
   * Writes CSV in UTF-8, with an apostrophe before each text that would be a formula. With {@code
   * marked}, it begins with the byte-order mark by which Excel knows the charset.
   */
  public static void csv(
      List<String> headings, Iterator<? extends JsonNode> rows, OutputStream out, boolean marked)
      throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    text.write(marked ? "\uFEFF" : "");
    CSVPrinter csv = new CSVPrinter(text, CSVFormat.RFC4180);
    if (!headings.isEmpty()) {
      csv.printRecord(headings.stream().map(TableWriter::inert).toList());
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

  /**
   * Writes a workbook with one sheet. A number with more digits than a spreadsheet keeps becomes a
   * text.
   */
  static void xlsx(List<String> headings, Iterator<? extends JsonNode> rows, OutputStream out)
      throws IOException {
    if (headings.size() > Worksheet.MAX_COLS) {
      throw new Hold("the table has more than 16,384 columns, the limit of a sheet");
    }
    org.dhatim.fastexcel.Workbook book = new org.dhatim.fastexcel.Workbook(out, "Waybill", null);
    Worksheet sheet = book.newWorksheet("Sheet1");
    for (int column = 0; column < headings.size(); column++) {
      put(sheet, 0, column, TextNode.valueOf(headings.get(column)));
    }
    for (int number = 1; rows.hasNext(); number++) {
      if (number == Worksheet.MAX_ROWS) {
        throw new Hold("the table has more than 1,048,575 rows, the limit of a sheet");
      }
      JsonNode row = rows.next();
      for (int column = 0; column < headings.size(); column++) {
        put(sheet, number, column, row.path(headings.get(column)));
      }
      if (number % ROWS_IN_MEMORY == 0) {
        sheet.flush();
      }
    }
    book.finish();
  }

  private static void put(Worksheet sheet, int row, int column, JsonNode cell) {
    String text = Json.shown(cell);
    if (text.length() > LONGEST_CELL) {
      throw new Hold(
          "a cell in row " + (row + 1) + " has more than 32,767 characters, the limit of a sheet");
    } else if (cell.isNumber()
        && text.replaceFirst("^[-0.]*", "").replace(".", "").length() <= MOST_DIGITS) {
      sheet.value(row, column, cell.decimalValue());
    } else if (cell.isBoolean()) {
      sheet.value(row, column, cell.booleanValue());
    } else if (!text.isEmpty()) {
      sheet.inlineString(row, column, text);
    }
  }

  private static String inert(String cell) {
    return FORMULA.matcher(cell).replaceAll("$1'");
  }
}
