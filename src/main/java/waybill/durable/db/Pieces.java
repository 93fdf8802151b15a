package waybill.durable.db;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Changes any number of rows in transactions of a bounded size. H2 holds all rows that a statement
 * changes in memory.
 */
public record Pieces(Database db) {
  /** About the most bytes of rows that one transaction changes. */
  public static final int BYTES = 4 << 20;

  private static final int ROW_BYTES = 2000;

  /**
   * Gives the rows' ids to the change, piece by piece.
   *
   * @param rows a query for each row's {@code id}, and its {@code size} in bytes
   */
  public void change(BiConsumer<Sql, List<Long>> change, String rows, Object... values) {
    List<List<Long>> pieces = new ArrayList<>();
    long room = 0;
    for (long[] row :
        db.read(
            sql ->
                sql.list(
                    rows,
                    found -> new long[] {found.number("id"), found.number("size")},
                    values))) {
      long size = row[1] + ROW_BYTES;
      if (size > room) {
        pieces.add(new ArrayList<>());
        room = BYTES;
      }
      room -= size;
      pieces.get(pieces.size() - 1).add(row[0]);
    }
    pieces.forEach(ids -> db.change(sql -> change.accept(sql, ids)));
  }

  /** Like {@link #change}, with a statement that ends with {@code = any(?)}. */
  public void run(String statement, String rows, Object... values) {
    change((sql, ids) -> sql.laterFor(ids, statement), rows, values);
  }
}
