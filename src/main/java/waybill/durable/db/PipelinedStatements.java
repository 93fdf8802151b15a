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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects statements for PostgreSQL until a result is needed, and then sends them all in one round
 * trip. Writes with the same text become one {@link SetStatement}.
 */
final class PipelinedStatements implements StatementRunner {
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_STATEMENTS = 200;

  private final Connection connection;
  private final List<Queued<?>> queued = new ArrayList<>();

  /**
   * The writes since the last queued statement. {@code lastOfKey} has the index of each key's
   * latest write in this list.
   */
  private final List<SetStatement> writes = new ArrayList<>();

  private final Map<Long, Integer> lastOfKey = new HashMap<>();

  private final Map<String, Deque<Supplier<Deque<Long>>>> ids = new HashMap<>();
  private long bytes;

  PipelinedStatements(Connection connection) {
    this.connection = connection;
  }

  @Override
  public <T> Supplier<T> run(String statement, @Nullable Object[] values, Reader<T> reader) {
    queueWrites();
    if (queued.size() >= MOST_STATEMENTS) {
      send();
    }
    Queued<T> next = new Queued<>(statement, Arrays.asList(values), reader);
    queued.add(next);
    return next;
  }

  @Override
  public void later(long key, String statement, @Nullable Object[] values) {
    int last = lastOfKey.getOrDefault(key, -1);
    int at = last >= 0 && writes.get(last).takesKeyTwice() ? last : last + 1;
    while (at < writes.size() && !writes.get(at).is(statement)) {
      at++;
    }
    if (at == writes.size()) {
      writes.add(new SetStatement(statement));
    }
    writes.get(at).add(values);
    lastOfKey.put(key, at);
    for (Object value : values) {
      bytes +=
          value instanceof byte[] body
              ? body.length
              : value instanceof String text ? text.length() : 0;
    }
    if (bytes > MOST_BYTES || writes.size() >= MOST_STATEMENTS) {
      send();
    }
  }

  @Override
  public long insert(String statement, @Nullable Object[] values) {
    int columns = statement.indexOf(" (");
    String table = statement.substring("insert into ".length(), columns);
    long id = nextId(table);
    @Nullable Object[] row = new Object[values.length + 1];
    row[0] = id;
    System.arraycopy(values, 0, row, 1, values.length);
    String rest = statement.substring(columns + 2).replace(" values (", " values (?, ");
    later(id, "insert into " + table + " (id, " + rest, row);
    return id;
  }

  @Override
  public void expectInserts(String table, int rows) {
    if (rows > 0) {
      draws(table)
          .add(
              run(
                  "select nextval((select cast(pg_get_serial_sequence(?, 'id') as regclass))) from generate_series(1, ?)",
                  new Object[] {table, rows},
                  PipelinedStatements::numbers));
    }
  }

  private long nextId(String table) {
    Deque<Supplier<Deque<Long>>> draws = draws(table);
    while (!draws.isEmpty() && draws.element().get().isEmpty()) {
      draws.remove();
    }
    if (draws.isEmpty()) {
      expectInserts(table, 1);
    }
    return draws.element().get().remove();
  }

  private Deque<Supplier<Deque<Long>>> draws(String table) {
    return ids.computeIfAbsent(table, key -> new ArrayDeque<>());
  }

  private static Deque<Long> numbers(Statement executed) throws SQLException {
    Deque<Long> numbers = new ArrayDeque<>();
    ResultSet results = executed.getResultSet();
    while (results.next()) {
      numbers.add(results.getLong(1));
    }
    return numbers;
  }

  @Override
  public void forgetIds() {
    ids.clear();
  }

  /** The commit travels with the last writes. After a failure among them the server skips it. */
  @Override
  public void commit() {
    var unused = run("commit", new Object[0], executed -> true).get();
  }

  private void queueWrites() {
    for (SetStatement write : writes) {
      List<@Nullable Object> values = new ArrayList<>();
      queued.add(new Queued<>(write.render(values), values, executed -> true));
    }
    writes.clear();
    lastOfKey.clear();
  }

  private void send() {
    queueWrites();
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
