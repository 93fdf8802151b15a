package waybill.durable.db;

import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL that routes reach by its name. It is first connected to when a route needs it, so
 * its outage stops no other flow.
 */
public final class NamedDatabase implements AutoCloseable {
  private final Postgres server;
  private @Nullable ConnectionPool pool;

  public NamedDatabase(Postgres server) {
    this.server = server;
  }

  public DataSource source() {
    return RouteConnections.from(() -> pool().forRoute());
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
