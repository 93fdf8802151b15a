package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** The current row of a query. */
public final class Row {
  private final ResultSet results;

  Row(ResultSet results) {
    this.results = results;
  }

  public String text(String column) {
    return requireNonNull(textOrNull(column), column);
  }

  public @Nullable String textOrNull(String column) {
    return get(column, ResultSet::getString);
  }

  public long number(String column) {
    return requireNonNull(get(column, ResultSet::getLong));
  }

  public int count(String column) {
    return Math.toIntExact(number(column));
  }

  public boolean flag(String column) {
    return requireNonNull(get(column, ResultSet::getBoolean));
  }

  public byte @Nullable [] bytesOrNull(String column) {
    return get(column, ResultSet::getBytes);
  }

  public Instant time(String column) {
    return requireNonNull(timeOrNull(column), column);
  }

  public @Nullable Instant timeOrNull(String column) {
    OffsetDateTime time = get(column, (row, name) -> row.getObject(name, OffsetDateTime.class));
    return time == null ? null : time.toInstant();
  }

  private <T> @Nullable T get(String column, Getter<T> getter) {
    try {
      return getter.get(results, column);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  private interface Getter<T> {
    @Nullable T get(ResultSet results, String column) throws SQLException;
  }
}
