package waybill.data.table;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The merged cells of a sheet. Each row of such a cell gets its value, in its first column. */
final class MergedCells {
  private static final Pattern RANGE =
      Pattern.compile("\\$?([A-Za-z]{1,3})\\$?(\\d{1,7}):\\$?([A-Za-z]{1,3})\\$?(\\d{1,7})");

  /** Further columns of a wider cell, such as a title, are left as they are. */
  private static final int WIDEST = 100;

  private record Range(int firstColumn, long firstRow, int lastColumn, long lastRow) {}

  private final Deque<Range> coming = new ArrayDeque<>();
  private final Map<Range, Cell> open = new HashMap<>();

  /** Takes the attributes of the sheet's elements mergeCell. */
  MergedCells(List<Map<String, String>> stated) {
    stated.stream()
        .map(each -> RANGE.matcher(each.getOrDefault("ref", "")))
        .filter(Matcher::matches)
        .map(
            ref ->
                new Range(
                    SheetRows.columnOf(ref.group(1)),
                    Long.parseLong(ref.group(2)),
                    SheetRows.columnOf(ref.group(3)),
                    Long.parseLong(ref.group(4))))
        .sorted(Comparator.comparing(Range::firstRow))
        .forEach(coming::add);
  }

  /** Changes the cells of a row. Rows must come in their order. */
  void apply(long row, List<Cell> cells) {
    while (!coming.isEmpty() && coming.getFirst().firstRow <= row) {
      Range range = coming.removeFirst();
      if (range.firstRow == row
          && range.firstColumn < cells.size()
          && !cells.get(range.firstColumn).isEmpty()) {
        open.put(range, cells.get(range.firstColumn));
      }
    }
    open.keySet().removeIf(range -> range.lastRow < row);
    open.forEach(
        (range, value) -> {
          if (row > range.firstRow) {
            SheetRows.put(cells, range.firstColumn, value.repeated());
          }
          for (int column = range.firstColumn + 1;
              column <= Math.min(range.lastColumn, range.firstColumn + WIDEST);
              column++) {
            SheetRows.put(cells, column, Cell.COVERED);
          }
        });
  }

  /** How many of them reach into the last row. */
  int open() {
    return open.size();
  }
}
