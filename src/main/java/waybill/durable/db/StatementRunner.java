package waybill.durable.db;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How statements reach the database: one by one, or several in a round trip. */
sealed interface StatementRunner extends AutoCloseable
    permits DirectStatements, PipelinedStatements {
  /** Reads what a statement gave. */
  interface Reader<T> {
    T read(Statement executed) throws SQLException;
  }

  /** Runs the statement no later than when its result is asked for, and after all before it. */
  <T> Supplier<T> run(String statement, @Nullable Object[] values, Reader<T> reader);

  /** See {@link Sql#writeAll}. */
  <T> void writeAll(SetWrite<T> write, List<T> items);

  /** See {@link Sql#insert}. */
  long insert(String statement, @Nullable Object[] values);

  /** See {@link Sql#newIds}. */
  LongSupplier newIds(String table, int most);

  /** Runs what is left, and commits. */
  void commit() throws SQLException;

  /** Leaves the connection open. */
  @Override
  default void close() throws SQLException {}

  static PreparedStatement bind(PreparedStatement statement, @Nullable Object[] values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value instanceof Instant time) {
        value = time.truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
      } else if (value instanceof String text) {
        value = Sql.storable(text);
      }
      statement.setObject(i + 1, value);
    }
    return statement;
  }
}
