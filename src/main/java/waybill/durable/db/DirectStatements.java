package waybill.durable.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.schema.Sequence;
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
  public <T> void writeAll(SetWrite<T> write, List<T> items) {
    try {
      PreparedStatement statement = prepare(write.forOne(), false);
      for (T item : items) {
        StatementRunner.bind(statement, write.valuesOf(item)).executeUpdate();
      }
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  /** H2 has no SQL for the sequence of an identity column. */
  @Override
  public LongSupplier newIds(String table, int most) {
    try {
      SessionLocal session = H2.sessionOf(connection);
      Sequence ids =
          session
              .getDatabase()
              .getMainSchema()
              .getTableOrView(session, table)
              .getIdentityColumn()
              .getSequence();
      return () -> {
        try {
          return ids.getNext(session).getLong();
        } catch (DbException e) {
          throw new DatabaseException(e.getSQLException());
        }
      };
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
