package waybill.durable.db;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write of many items, which {@link Columns} makes and {@link Sql#writeAll} runs.
 *
 * @param forOne H2's statement, which runs once for each item
 * @param forArrays PostgreSQL's statement, which gets one array for each column
 */
public record SetWrite<T>(List<Columns.Column<T>> columns, String forOne, String forArrays) {
  @Nullable Object[] valuesOf(T item) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).value().apply(item);
    }
    return values;
  }

  /** Turns the values of some items into those of {@link #forArrays}. */
  Object[] arraysOf(List<@Nullable Object[]> rows) {
    Object[] arrays = new Object[columns.size()];
    for (int i = 0; i < arrays.length; i++) {
      @Nullable Object[] array = columns.get(i).type().array.apply(rows.size());
      for (int row = 0; row < array.length; row++) {
        Object value = rows.get(row)[i];
        if (value instanceof Instant time) {
          value = time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
        } else if (value instanceof String text) {
          value = Sql.storable(text);
        }
        array[row] = value;
      }
      arrays[i] = array;
    }
    return arrays;
  }
}
