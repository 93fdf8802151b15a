package waybill.durable.db;

import java.lang.reflect.Array;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A statement that was written for one row, with the values of many. PostgreSQL gets it as one
 * statement over arrays.
 */
final class SetStatement {
  /** The first {@code where} of a statement must be its own, and not a subquery's. */
  private static final Pattern WHERE = Pattern.compile(" where |$");

  private static final Pattern VALUES = Pattern.compile(" values \\((.*)\\)$");
  private static final Pattern PARAMETER = Pattern.compile("\\?");

  private final String statement;
  private final List<@Nullable Object[]> rows = new ArrayList<>();

  SetStatement(String statement) {
    this.statement = statement;
  }

  boolean is(String other) {
    return statement.equals(other);
  }

  /** Whether two rows with one key have the same effect together as one after the other. */
  boolean takesKeyTwice() {
    return statement.startsWith("delete ") || statement.contains(" values (");
  }

  void add(@Nullable Object[] row) {
    rows.add(row);
  }

  /**
   * Gives the SQL for all rows, and adds one array to {@code values} for each of its parameters.
   */
  String render(List<@Nullable Object> values) {
    List<String> references = new ArrayList<>();
    StringJoiner arrays = new StringJoiner(", ", "unnest(", ")");
    StringJoiner names = new StringJoiner(", ", " as given(", ")");
    for (int i = 0; i < rows.get(0).length; i++) {
      Object[] column = column(i);
      if (column == null) {
        references.add("null");
        continue;
      }
      String name = "given.c" + i;
      references.add(
          column instanceof Instant[]
              ? "(timestamptz 'epoch' + " + name + " * interval '1 microsecond')"
              : name);
      values.add(column instanceof Instant[] times ? micros(times) : column);
      arrays.add("?");
      names.add("c" + i);
    }
    Iterator<String> next = references.iterator();
    return over(
        PARAMETER.matcher(statement).replaceAll(mark -> next.next()), arrays + names.toString());
  }

  private static String over(String oneRow, String given) {
    Matcher values = VALUES.matcher(oneRow);
    if (values.find()) {
      return oneRow.substring(0, values.start()) + " select " + values.group(1) + " from " + given;
    }
    int where = WHERE.matcher(oneRow).results().findFirst().orElseThrow().start();
    String head = oneRow.substring(0, where);
    String joiner =
        head.startsWith("delete ") ? " using " : head.contains(" from ") ? ", " : " from ";
    return head + joiner + given + oneRow.substring(where);
  }

  /** One parameter's values as an array of their type, or null if all are null. */
  private @Nullable Object @Nullable [] column(int index) {
    @Nullable Object @Nullable [] column = null;
    for (int row = 0; row < rows.size(); row++) {
      Object value = rows.get(row)[index];
      if (value != null) {
        if (column == null) {
          column = (Object[]) Array.newInstance(value.getClass(), rows.size());
        }
        column[row] = value instanceof String text ? Sql.storable(text) : value;
      }
    }
    return column;
  }

  private static @Nullable Long[] micros(@Nullable Instant[] times) {
    @Nullable Long[] micros = new Long[times.length];
    for (int i = 0; i < times.length; i++) {
      Instant time = times[i];
      micros[i] = time == null ? null : time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }
    return micros;
  }
}
