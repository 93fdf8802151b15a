package waybill.data.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import waybill.durable.Hold;

/** The rows of one sheet of a workbook, read as they are asked for. */
final class SheetRows implements Iterator<SheetRow> {
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,400}+\\.?\\d{0,400}+|\\.\\d{1,400}+)([eE][-+]?\\d{1,3})?");
  private static final int MOST_COLUMNS = 16_384;
  private static final long LARGEST_GRID = 50_000_000;

  private final Workbook book;
  private final WorkbookParts.Cursor xml;
  private final MergedCells merged;
  private long number;
  private long grid;
  private @Nullable SheetRow next;

  SheetRows(Workbook book, WorkbookParts.Cursor xml, MergedCells merged) {
    this.book = book;
    this.xml = xml;
    this.merged = merged;
  }

  @Override
  public boolean hasNext() {
    try {
      while (next == null && xml.nextInside(0)) {
        next = xml.depth() == 3 && xml.is("row") ? row() : null;
      }
      return next != null;
    } catch (XMLStreamException e) {
      throw Workbook.damaged(e);
    }
  }

  @Override
  public SheetRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    SheetRow row = requireNonNull(next);
    next = null;
    return row;
  }

  /**
   * A row or cell without a number follows the one before it. No two rows get one number, since
   * that may become a key.
   */
  private SheetRow row() throws XMLStreamException {
    long stated = xml.attribute("r").isEmpty() ? number + 1 : Long.parseLong(xml.attribute("r"));
    if (stated <= number) {
      throw new XMLStreamException("its row " + stated + " comes after row " + number);
    }
    number = stated;
    boolean hidden = xml.attribute("hidden").matches("1|true");
    List<Cell> cells = new ArrayList<>();
    int column = -1;
    for (int own = xml.depth(); xml.nextInside(own); ) {
      if (xml.is("c")) {
        column = xml.attribute("r").isEmpty() ? column + 1 : columnOf(xml.attribute("r"));
        Cell cell = cell();
        if (!cell.isEmpty()) {
          put(cells, column, cell);
        }
      }
    }
    merged.apply(number, cells);
    grid += cells.size() + merged.open();
    if (grid > LARGEST_GRID) {
      throw tooManyCells();
    }
    return new SheetRow(number, List.copyOf(cells), hidden);
  }

  static void put(List<Cell> cells, int column, Cell cell) {
    if (column < 0 || column >= MOST_COLUMNS) {
      throw tooManyCells();
    }
    cells.addAll(Collections.nCopies(Math.max(0, column + 1 - cells.size()), Cell.EMPTY));
    cells.set(column, cell);
  }

  static Hold tooManyCells() {
    return new Hold("the workbook has too many cells. Copy the table's values into a new one.");
  }

  /** The column of a place such as B7, from 0. */
  static int columnOf(String place) {
    return place
            .toUpperCase(Locale.ROOT)
            .chars()
            .filter(Character::isLetter)
            .limit(5)
            .reduce(0, (sum, letter) -> sum * 26 + letter - 'A' + 1)
        - 1;
  }

  private Cell cell() throws XMLStreamException {
    String type = xml.attribute("t");
    String style = xml.attribute("s");
    String value = null;
    boolean formula = false;
    boolean subtotal = false;
    for (int own = xml.depth(); xml.nextInside(own); ) {
      if (xml.is("f")) {
        formula = true;
        subtotal = xml.text().startsWith("SUBTOTAL(");
      } else if (xml.is("is")) {
        type = "str";
        value = xml.richText();
      } else if (xml.is("v")) {
        value = xml.text();
      }
    }
    if (subtotal) {
      return Cell.unreadable(requireNonNullElse(value, ""), "is a subtotal. Delete that row");
    } else if (formula && isUncalculated(type, value)) {
      return Cell.unreadable(
          "", "is a formula that was never calculated. Open the file and save it again");
    }
    return value == null || value.isBlank() ? Cell.EMPTY : shown(type, value, style);
  }

  /** Libraries store nothing or a zero as a formula's value. */
  private boolean isUncalculated(String type, @Nullable String value) {
    return value == null
        || (value.isEmpty() && !type.equals("str"))
        || (book.isUncalculated() && value.matches("0?"));
  }

  private Cell shown(String type, String value, String style) throws XMLStreamException {
    return switch (type) {
      case "s" -> text(book.text(value));
      case "str", "inlineStr" -> text(value);
      case "b" -> Cell.of(value.strip().matches("1|true") ? "TRUE" : "FALSE");
      case "e" -> Cell.unreadable(value, "shows the error " + value);
      case "d" ->
          CellDate.days(value.strip(), book.from1904())
              .filter(any -> book.format(style).isDate())
              .map(days -> book.format(style).show(days, book.from1904()))
              .orElseGet(() -> Cell.of(value));
      default ->
          NUMBER.matcher(value.strip()).matches()
              ? book.format(style).show(new BigDecimal(value.strip()), book.from1904())
              : text(value);
    };
  }

  private static Cell text(String stored) {
    return Cell.of(
        ESCAPE
            .matcher(stored)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16)))));
  }
}
