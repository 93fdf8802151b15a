package waybill.durable.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs each statement at once, which costs least where the database is in this process. */
final class DirectStatements implements StatementRunner {
  private static final String[] ID = {"id"};

  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  DirectStatements(Connection connection) {
    this.connection = connection;
  }

  @Override
  public <T> Supplier<T> run(String statement, @Nullable Object[] values, Reader<T> reader) {
    try {
      PreparedStatement bound = StatementRunner.bind(prepare(statement, false), values);
      bound.execute();
      T result = reader.read(bound);
      return () -> result;
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  @Override
  public void later(long key, String statement, @Nullable Object[] values) {
    try {
      StatementRunner.bind(prepare(statement, false), values).executeUpdate();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  @Override
  public long insert(String statement, @Nullable Object[] values) {
    try {
      PreparedStatement insert = StatementRunner.bind(prepare(statement, true), values);
      insert.executeUpdate();
      try (ResultSet keys = insert.getGeneratedKeys()) {
        keys.next();
        return keys.getLong(1);
      }
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  @Override
  public void commit() throws SQLException {
    connection.commit();
  }

  @Override
  public void close() throws SQLException {
    for (PreparedStatement statement : prepared.values()) {
      statement.close();
    }
  }

  /** Caches prepared statements, because a group of writes runs the same few hundreds of times. */
  private PreparedStatement prepare(String text, boolean givesId) throws SQLException {
    PreparedStatement statement = prepared.get(text);
    if (statement == null) {
      statement =
          givesId ? connection.prepareStatement(text, ID) : connection.prepareStatement(text);
      prepared.put(text, statement);
    }
    return statement;
  }
}
