package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects statements for PostgreSQL until a result is needed, and then sends them all in one round
 * trip, in their order.
 */
final class PipelinedStatements implements StatementRunner {
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_STATEMENTS = 200;

  private final Connection connection;
  private final List<Queued<?>> queued = new ArrayList<>();

  private long bytes;

  PipelinedStatements(Connection connection) {
    this.connection = connection;
  }

  @Override
  public <T> Supplier<T> run(String statement, @Nullable Object[] values, Reader<T> reader) {
    Queued<T> next = new Queued<>(statement, Arrays.asList(values), reader);
    queued.add(next);
    bytes += sizeOf(values);
    if (bytes > MOST_BYTES || queued.size() >= MOST_STATEMENTS) {
      send();
    }
    return next;
  }

  @Override
  public <T> void writeAll(SetWrite<T> write, List<T> items) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (int at = 0; at < items.size(); at++) {
      @Nullable Object[] row = write.valuesOf(items.get(at));
      rows.add(row);
      bytes += sizeOf(row);
      if (bytes > MOST_BYTES || at == items.size() - 1) {
        var unused = run(write.forArrays(), write.arraysOf(rows), executed -> true);
        rows.clear();
      }
    }
  }

  private static long sizeOf(@Nullable Object[] values) {
    long size = 0;
    for (Object value : values) {
      size +=
          value instanceof byte[] body
              ? body.length
              : value instanceof String text ? text.length() : Long.BYTES;
    }
    return size;
  }

  @Override
  public long insert(String statement, @Nullable Object[] values) {
    return run(statement + " returning id", values, PipelinedStatements::numbers).get().remove();
  }

  @Override
  public LongSupplier newIds(String table, int most) {
    Supplier<Deque<Long>> drawn =
        most == 0
            ? ArrayDeque::new
            : run(
                "select nextval((select cast(pg_get_serial_sequence(?, 'id') as regclass))) from generate_series(1, ?)",
                new Object[] {table, most},
                PipelinedStatements::numbers);
    return () -> drawn.get().remove();
  }

  private static Deque<Long> numbers(Statement executed) throws SQLException {
    Deque<Long> numbers = new ArrayDeque<>();
    ResultSet results = executed.getResultSet();
    while (results.next()) {
      numbers.add(results.getLong(1));
    }
    return numbers;
  }

  /** The commit travels with the last writes. After a failure among them the server skips it. */
  @Override
  public void commit() {
    var unused = run("commit", new Object[0], executed -> true).get();
  }

  private void send() {
    List<Queued<?>> sent = List.copyOf(queued);
    queued.clear();
    bytes = 0;
    StringJoiner text = new StringJoiner("; ");
    List<@Nullable Object> values = new ArrayList<>();
    for (Queued<?> each : sent) {
      text.add(each.statement);
      values.addAll(each.values);
    }
    try (PreparedStatement all = connection.prepareStatement(text.toString())) {
      StatementRunner.bind(all, values.toArray()).execute();
      for (Queued<?> each : sent) {
        each.read(all);
        all.getMoreResults();
      }
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  /** A statement, and its result once it has been sent. */
  private final class Queued<T> implements Supplier<T> {
    private final String statement;
    private final List<@Nullable Object> values;
    private final Reader<T> reader;
    private @Nullable T result;

    Queued(String statement, List<@Nullable Object> values, Reader<T> reader) {
      this.statement = statement;
      this.values = values;
      this.reader = reader;
    }

    void read(Statement executed) throws SQLException {
      result = reader.read(executed);
    }

    @Override
    public T get() {
      if (result == null) {
        send();
      }
      return requireNonNull(result, "an earlier statement failed");
    }
  }
}
