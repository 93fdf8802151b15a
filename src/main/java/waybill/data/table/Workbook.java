package waybill.data.table;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.Hold;

/** The rows of an XLSX file, read as a stream. */
final class Workbook {
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
  private static final Pattern ERROR = Pattern.compile("#[A-Z/0_]{3,12}[!?]?");

  private final boolean from1904;
  private final Map<String, CellFormat> formats = new HashMap<>();

  private Workbook(boolean from1904) {
    this.from1904 = from1904;
  }

  static boolean isZip(byte[] file) {
    return file.length > 8 && ReadableWorkbook.isOOXMLZipHeader(file);
  }

  static boolean isOldOrLocked(byte[] file) {
    return file.length > 8 && ReadableWorkbook.isOLE2Header(file);
  }

  /** Passes the name and the rows of each visible sheet to the reader. */
  static void eachSheet(byte[] file, BiConsumer<String, Iterator<SheetRow>> reader) {
    try {
      ReadingOptions options = new ReadingOptions(WorkbookLimits.check(file).hasStyles(), true);
      try (ReadableWorkbook book = new ReadableWorkbook(new ByteArrayInputStream(file), options)) {
        Workbook cells = new Workbook(book.isDate1904());
        for (Sheet sheet :
            book.getSheets()
                .filter(each -> each.getVisibility() == SheetVisibility.VISIBLE)
                .toList()) {
          try (Stream<Row> rows = sheet.openStream()) {
            reader.accept(sheet.getName(), rows.map(cells::row).iterator());
          }
        }
      }
    } catch (Hold e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new Hold(
          "the file is no .xlsx workbook, or is damaged. Save it again as .xlsx. ("
              + Causes.describe(e)
              + ")");
    }
  }

  private SheetRow row(Row row) {
    SheetRow whole =
        new SheetRow(row.getRowNum(), row.stream().map(this::cell).toList(), row.isHidden());
    return new SheetRow(
        whole.number(), List.copyOf(whole.cells().subList(0, whole.width())), whole.hidden());
  }

  private Cell cell(org.dhatim.fastexcel.reader.@Nullable Cell cell) {
    if (cell == null || cell.getType() == CellType.EMPTY) {
      return Cell.EMPTY;
    }
    Object value = cell.getValue();
    String raw = requireNonNullElse(cell.getRawValue(), "");
    if (cell.getType() == CellType.ERROR
        || (cell.getType() == CellType.FORMULA && ERROR.matcher(raw).matches())) {
      return Cell.unreadable(raw, "shows the error " + raw);
    }
    if (cell.getType() == CellType.FORMULA && cell.getRawValue() == null) {
      return Cell.unreadable(
          "", "is a formula that was never calculated. Open the file and save it again");
    }
    if (value instanceof BigDecimal number) {
      String code = CellFormat.code(cell.getDataFormatId(), cell.getDataFormatString());
      return formats.computeIfAbsent(code, CellFormat::new).show(number, from1904);
    }
    return value instanceof Boolean truth
        ? Cell.of(truth.toString().toUpperCase(Locale.ROOT))
        : Cell.of(
            ESCAPE
                .matcher(raw)
                .replaceAll(
                    code ->
                        Matcher.quoteReplacement(
                            Character.toString(Integer.parseInt(code.group(1), 16)))));
  }
}
