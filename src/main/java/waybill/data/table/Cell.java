package waybill.data.table;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One cell, as the person saw it.
 *
 * @param number its value as shown, if the file says that it is a plain number
 * @param problem why the cell has no value, worded to follow its column's name in a sentence
 * @param merged it is a further row or column of a merged cell
 */
public record Cell(
    String text, @Nullable BigDecimal number, @Nullable String problem, boolean merged) {
  static final Cell EMPTY = new Cell("", null, null);

  /** A cell that is merged with the one on its left. */
  static final Cell COVERED = new Cell("", null, null, true);

  Cell(String text, @Nullable BigDecimal number, @Nullable String problem) {
    this(text, number, problem, false);
  }

  Cell repeated() {
    return new Cell(text, number, problem, true);
  }

  /** A cell with this text, less the spaces and invisible marks at its ends. */
  static Cell of(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isUnseen(text.charAt(start))) {
      start++;
    }
    while (end > start && isUnseen(text.charAt(end - 1))) {
      end--;
    }
    return new Cell(text.substring(start, end).replace("\r\n", "\n"), null, null);
  }

  private static boolean isUnseen(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || Character.getType(c) == Character.FORMAT;
  }

  static Cell unreadable(String text, String problem) {
    return new Cell(text, null, problem);
  }

  boolean isEmpty() {
    return text.isEmpty() && problem == null;
  }
}
