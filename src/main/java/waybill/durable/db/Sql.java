package waybill.durable.db;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Statements on one connection. Values are always bound, never part of the statement's text. */
public final class Sql implements AutoCloseable {
  /** A time by the database's clock, such as the end of a lease. It binds a number of seconds. */
  public static final String SECONDS_FROM_NOW =
      "current_timestamp + cast(? as integer) * interval '1' second";

  private static final Pattern UNSTORABLE = Pattern.compile("[\\x00\\p{Cs}]");

  private final StatementRunner statements;
  private final Map<Object, Runnable> afterCommit = new LinkedHashMap<>();
  private final Map<Class<?>, Deferred> deferred = new LinkedHashMap<>();
  private final boolean shared;

  Sql(Connection connection, boolean shared) {
    this.shared = shared;
    this.statements =
        shared ? new PipelinedStatements(connection) : new DirectStatements(connection);
  }

  /** Runs a statement and gives the number of rows that it changed. */
  public int update(String statement, @Nullable Object... values) {
    return statements.run(statement, values, Statement::getUpdateCount).get();
  }

  /** Like {@link #update}, without the result. On PostgreSQL it costs no round trip of its own. */
  public void later(String statement, @Nullable Object... values) {
    var unused = statements.run(statement, values, executed -> true);
  }

  /** Like {@link #later}, for a statement that ends with {@code = any(?)} and may have no ids. */
  public void laterFor(List<Long> ids, String statement, @Nullable Object... values) {
    if (!ids.isEmpty()) {
      @Nullable Object[] all = Arrays.copyOf(values, values.length + 1);
      all[values.length] = ids.toArray(new Long[0]);
      later(statement, all);
    }
  }

  /** Writes the items. On PostgreSQL that is one statement, and no round trip of its own. */
  public <T> void writeAll(SetWrite<T> write, List<T> items) {
    if (!items.isEmpty()) {
      statements.writeAll(write, items);
    }
  }

  /** Inserts one row and gives its generated id. */
  public long insert(String statement, @Nullable Object... values) {
    return statements.insert(statement, values);
  }

  /**
   * Gives up to that many rising ids for new rows. PostgreSQL draws them in its next round trip.
   */
  public LongSupplier newIds(String table, int most) {
    return statements.newIds(table, most);
  }

  /**
   * Queues a query. On PostgreSQL, all queued statements are sent in one round trip when the first
   * result is asked for. On H2 the query runs at once.
   */
  public <T> Supplier<List<T>> soon(
      String query, Function<Row, T> mapper, @Nullable Object... values) {
    return statements.run(
        query,
        values,
        executed -> {
          List<T> found = new ArrayList<>();
          forEachRow(executed, row -> found.add(mapper.apply(row)));
          return found;
        });
  }

  /** The text as it is stored. PostgreSQL has neither a NUL nor half a surrogate pair in text. */
  public static String storable(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) == 0 || Character.isSurrogate(text.charAt(at))) {
        return UNSTORABLE.matcher(text).replaceAll("\uFFFD");
      }
    }
    return text;
  }

  /** The ids as a value for {@code = any(?)}. */
  public static Object ids(Stream<Long> ids) {
    return ids.toArray(Long[]::new);
  }

  /** Like {@link #soon}, for rows that are looked up by a number. */
  public <T> Supplier<Map<Long, T>> soonBy(
      String column, String query, Function<Row, T> mapper, @Nullable Object... values) {
    return statements.run(
        query,
        values,
        executed -> {
          Map<Long, T> found = new HashMap<>();
          forEachRow(executed, row -> found.put(row.number(column), mapper.apply(row)));
          return found;
        });
  }

  private static void forEachRow(Statement executed, Consumer<Row> action) throws SQLException {
    try (ResultSet results = executed.getResultSet()) {
      Row row = new Row(results);
      while (results.next()) {
        action.accept(row);
      }
    }
  }

  public <T> List<T> list(String query, Function<Row, T> mapper, @Nullable Object... values) {
    return soon(query, mapper, values).get();
  }

  public <T> Optional<T> first(String query, Function<Row, T> mapper, @Nullable Object... values) {
    List<T> found = list(query, mapper, values);
    return found.isEmpty() ? Optional.empty() : Optional.of(found.get(0));
  }

  public boolean exists(String query, @Nullable Object... values) {
    return !list(query, row -> true, values).isEmpty();
  }

  /** The names in a column that leads an index. Each costs one lookup, however large the table. */
  public List<String> distinct(String column, String table) {
    return distinct(column, table, "");
  }

  /** Those of them that begin with the prefix. */
  public List<String> distinct(String column, String table, String prefix) {
    List<String> names = new ArrayList<>();
    // The loop appends a space to get past a name, since no name holds one. With "> ?", H2 would
    // scan every row of that name.
    String query =
        "select %s from %s where %1$s >= ? order by %1$s limit 1".formatted(column, table);
    for (Optional<String> next = first(query, row -> row.text(column), prefix);
        next.isPresent() && next.get().startsWith(prefix);
        next = first(query, row -> row.text(column), next.get() + " ")) {
      names.add(next.get());
    }
    return names;
  }

  public boolean hasTable(String name) {
    return exists(
        "select 1 from information_schema.tables where table_name = ? and table_schema = current_schema()",
        name);
  }

  /** The result of a query that selects one count named {@code n}. */
  public int count(String query, @Nullable Object... values) {
    return list(query, row -> row.count("n"), values).get(0);
  }

  /**
   * Makes the query lock its rows against other nodes. On H2, which has one writer, it is
   * unchanged.
   */
  public String locking(String query) {
    return shared ? query + " for update" : query;
  }

  /** Like {@link #locking}, but the query skips rows that another node has locked. */
  public String skippingLocked(String query) {
    return shared ? query + " for update skip locked" : query;
  }

  /** Takes a named lock until the commit, for which other nodes wait. Does nothing on H2. */
  public void lock(String name) {
    if (shared) {
      var unused = soon("select pg_advisory_xact_lock(?)", row -> true, (long) name.hashCode());
    }
  }

  /**
   * Runs the action once this transaction is on disk. Of several actions with one key, the first
   * runs.
   */
  public void afterCommit(Object key, Runnable action) {
    afterCommit.putIfAbsent(key, action);
  }

  /** Writes that a transaction collects, and makes once, right before its commit. */
  public interface Deferred {
    void write(Sql sql);
  }

  /** Gives this transaction's collector of that type, and creates it on first use. */
  public <T extends Deferred> T deferred(Class<T> type, Supplier<T> empty) {
    return type.cast(deferred.computeIfAbsent(type, key -> empty.get()));
  }

  void commit() throws SQLException {
    deferred.values().forEach(writes -> writes.write(this));
    statements.commit();
  }

  void committed() {
    afterCommit.values().forEach(Runnable::run);
  }

  /** Closes the statements, and leaves the connection open. */
  @Override
  public void close() throws SQLException {
    statements.close();
  }
}
