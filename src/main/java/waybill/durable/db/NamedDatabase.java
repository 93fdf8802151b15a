package waybill.durable.db;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL that routes reach by its name. It is first connected to when a route needs it, so
 * its outage stops no other flow.
 */
public final class NamedDatabase implements AutoCloseable {
  private static final int VALIDATION_SECONDS = 5;

  private final Postgres server;
  private @Nullable ConnectionPool pool;

  public NamedDatabase(Postgres server) {
    this.server = server;
  }

  public DataSource source() {
    return RouteConnections.from(this::connection);
  }

  /** A change on a connection that was dead already would count as one that may have arrived. */
  private Connection connection() throws SQLException {
    Connection connection = pool().forRoute();
    if (!connection.isValid(VALIDATION_SECONDS)) {
      connection.close();
      throw new SQLException("The server has closed the connection", "08001");
    }
    return connection;
  }

  private synchronized ConnectionPool pool() throws SQLException {
    if (pool == null) {
      pool = new ConnectionPool(server);
    }
    return pool;
  }

  @Override
  public synchronized void close() {
    if (pool != null) {
      pool.close();
    }
  }
}
