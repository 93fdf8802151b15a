package waybill.data.table;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.Hold;

/**
 * Finds the one table with the wanted headings in some files. A fault of a whole file or table is
 * thrown as a {@link Hold}.
 */
public final class TableReader {
  private static final int MOST_TITLE_ROWS = 50;
  private static final int MOST_CHARACTERS = 10 << 20;
  private static final int MOST_CELLS = 1_000_000;

  /** A small file may unpack to a large one, so this lock lets the process read one at a time. */
  private static final Object TURN = new Object();

  /**
   * A file that may hold the table.
   *
   * @param text its content if it is no workbook, with U+FFFD for what cannot be decoded
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record File(String name, byte[] bytes, Supplier<String> text) {}

  private final FieldLabels labels;
  private final int mostRows;
  private final Map<String, Table> found = new LinkedHashMap<>();

  /** The fields that the likeliest row of headings lacks. */
  private List<String> missing;

  private @Nullable Hold unreadable;

  private TableReader(FieldLabels labels, int mostRows) {
    this.labels = labels;
    this.mostRows = mostRows;
    this.missing = labels.fields();
  }

  public static Table read(List<File> files, FieldLabels labels, int mostRows) {
    TableReader reader = new TableReader(labels, mostRows);
    synchronized (TURN) {
      files.forEach(reader::read);
    }
    return reader.one();
  }

  /** Passes on the texts of each row, also of hidden sheets. False if the file is no ZIP file. */
  public static boolean eachRowOfWorkbook(byte[] file, Consumer<List<String>> rows) {
    if (Workbook.isZip(file)) {
      synchronized (TURN) {
        Workbook.eachSheet(
            file, true, (sheet, each) -> each.forEachRemaining(row -> rows.accept(row.texts())));
      }
    }
    return Workbook.isZip(file);
  }

  private void read(File file) {
    if (Workbook.isZip(file.bytes())) {
      Workbook.eachSheet(
          file.bytes(),
          false,
          (sheet, rows) -> take((file.name() + " " + sheet).strip(), rows, null));
    } else if (Workbook.isOldOrLocked(file.bytes())) {
      unreadable =
          new Hold(
              "the file is an old .xls workbook, or has a password. Save it as .xlsx, without a password.");
    } else {
      String text = file.text().get();
      boolean taken =
          Csv.withEachDelimiter(text, (delimiter, rows) -> take(file.name(), rows, delimiter));
      if ((taken || !file.name().toLowerCase(Locale.ROOT).endsWith(".txt"))
          && (text.indexOf('\uFFFD') >= 0 || text.indexOf('\0') >= 0)) {
        unreadable = new Hold("the file is not UTF-8 text. Save it as \"CSV UTF-8\", or as .xlsx.");
      }
    }
  }

  private Table one() {
    if (unreadable != null) {
      throw unreadable;
    }
    return found.values().stream()
        .findAny()
        .orElseThrow(
            () ->
                new Hold(
                    missing.size() == labels.fields().size()
                        ? "no row has the headings " + labels.shown(missing)
                        : "the row of headings lacks " + labels.shown(missing)));
  }

  /** Keeps the table in these rows. Returns false if no row has the wanted headings. */
  private boolean take(String name, Iterator<SheetRow> rows, @Nullable Character delimiter) {
    Optional<SheetRow> headings = headings(rows);
    if (headings.isPresent()) {
      Table table =
          new RowRules(labels, headings.get(), delimiter).table(body(headings.get(), rows));
      if (!found.containsValue(table) && (found.isEmpty() || !table.entries().isEmpty())) {
        found.values().removeIf(other -> other.entries().isEmpty()); // such as an unused sheet
        found.put(found.containsKey(name) ? name + " again" : name, table);
      }
      if (found.size() > 1) {
        throw new Hold(
            "there is more than one table with those headings: "
                + String.join(", ", found.keySet())
                + ". Send one at a time.");
      }
    }
    return headings.isPresent();
  }

  private Optional<SheetRow> headings(Iterator<SheetRow> rows) {
    try {
      for (int title = 0; title < MOST_TITLE_ROWS && rows.hasNext(); title++) {
        SheetRow row = rows.next();
        List<String> lacking = new ArrayList<>(labels.fields());
        row.cells().forEach(cell -> labels.fieldOf(cell.text()).ifPresent(lacking::remove));
        if (lacking.isEmpty()) {
          return Optional.of(row);
        }
        missing = lacking.size() < missing.size() ? lacking : missing;
      }
      return Optional.empty();
    } catch (UncheckedIOException wrongDelimiter) {
      return Optional.empty();
    }
  }

  private List<SheetRow> body(SheetRow headings, Iterator<SheetRow> rows) {
    List<SheetRow> body = new ArrayList<>();
    long characters = 0;
    long cells = 0;
    while (rows.hasNext()) {
      SheetRow row = rows.next();
      if (row.width() > 0 && !row.texts().equals(headings.texts())) {
        body.add(row);
        cells += row.cells().size();
        characters += row.cells().stream().mapToLong(cell -> cell.text().length()).sum();
      }
      if (body.size() > mostRows) {
        throw new Hold("the table has more than " + mostRows + " rows. Send it in parts.");
      }
      if (characters > MOST_CHARACTERS || cells > MOST_CELLS) {
        throw new Hold(
            "the table has more than a million cells, or 10 MB of text. Send it in parts.");
      }
    }
    return body;
  }
}
