package waybill.data.table;

import java.util.List;

/** One row of a file, with its number as a spreadsheet counts. */
public record SheetRow(long number, List<Cell> cells, boolean hidden) {
  public Cell cell(int column) {
    return column < cells.size() ? cells.get(column) : Cell.EMPTY;
  }

  public List<String> texts() {
    return cells.stream().map(Cell::text).toList();
  }

  /** The number of columns up to the last that is filled. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
