package waybill.durable.db;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceListener;
import io.agroal.api.cache.ConnectionCache;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The open connections. After a failover they may all stay open and never answer, so when one has
 * been silent for too long, all are replaced. So they are after a failure of the embedded
 * database's file, which is then opened again.
 */
final class ConnectionPool implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ConnectionPool.class);
  private static final int OWN_SILENCE_MILLIS = 20_000;

  /** A route's own query may be slow. */
  private static final int ROUTE_SILENCE_MILLIS = 60_000;

  private static final int VALIDATION_SECONDS = 2;
  private static final int MOST_CONNECTIONS = 10;

  private static final long REOPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * @param routes a separate pool for the SQL of routes. In a shared pool, routes that wait for the
   *     writer could take every connection and leave it none.
   * @param first keeps an embedded database open while the pools are empty
   */
  private record Pools(AgroalDataSource own, AgroalDataSource routes, Connection first) {
    void close() {
      routes.close();
      own.close();
      try {
        first.close();
      } catch (SQLException e) {
        LOG.debug("The first connection did not close well", e);
      }
    }
  }

  private final DatabaseEngine engine;
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private volatile Pools pools;
  private volatile boolean reopening;
  private @Nullable SQLException whyClosed;
  private long reopenedAt;
  private boolean closed;

  ConnectionPool(DatabaseEngine engine) throws SQLException {
    this.engine = engine;
    pools = connect();
  }

  private Pools connect() throws SQLException {
    Connection first = engine.connectFirst();
    Map<String, String> driverSettings = engine.poolSettings(first);
    Map<String, String> forRoutes = new HashMap<>(driverSettings);
    if (engine.shared()) {
      first.close();
      // The driver reads a whole result before it gives a row.
      forRoutes.put("maxResultBuffer", "48M");
    }
    return new Pools(open(driverSettings, 1), open(forRoutes, 0), first);
  }

  private Pools pools() throws SQLException {
    return engine.isClosedByFailure() || reopening ? reopened() : pools;
  }

  private synchronized Pools reopened() throws SQLException {
    if (!engine.isClosedByFailure() || closed) {
      return pools;
    }
    if (whyClosed != null && System.nanoTime() - reopenedAt < REOPEN_NANOS) {
      throw whyClosed;
    }
    reopening = true;
    try {
      engine.closeAfter(new SQLException("The database is closed"));
      pools.close();
      open.clear();
      pools = connect();
      whyClosed = null;
      LOG.info("The database is open again");
      return pools;
    } catch (SQLException | DatabaseException e) {
      whyClosed = new SQLException(e.getMessage(), "08003");
      throw whyClosed;
    } finally {
      reopenedAt = System.nanoTime();
      reopening = false;
    }
  }

  private AgroalDataSource open(Map<String, String> driverSettings, int fewest)
      throws SQLException {
    var configuration = new AgroalDataSourceConfigurationSupplier();
    var connections =
        configuration
            .connectionPoolConfiguration()
            // The usual cache for each thread would keep a replaced pool, and its database, in
            // memory.
            .connectionCache(ConnectionCache.none())
            .minSize(fewest)
            .maxSize(MOST_CONNECTIONS)
            .acquisitionTimeout(Duration.ofSeconds(10))
            .connectionValidator(
                ConnectionValidator.defaultValidatorWithTimeout(VALIDATION_SECONDS))
            .idleValidationTimeout(Duration.ofSeconds(1))
            .exceptionSorter(DatabaseException::isOutage)
            .connectionFactoryConfiguration()
            .jdbcUrl(engine.url())
            .trackJdbcResources(false)
            .principal(new NamePrincipal(engine.username()))
            .credential(new SimplePassword(engine.password()));
    driverSettings.forEach(connections::jdbcProperty);
    return AgroalDataSource.from(
        configuration,
        new AgroalDataSourceListener() {
          @Override
          public void onConnectionCreation(Connection connection) {
            open.add(connection);
          }

          @Override
          public void onConnectionDestroy(Connection connection) {
            open.remove(connection);
          }
        });
  }

  /** Work on a borrowed connection. */
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  /** Lends a connection for Waybill's own statements. */
  <T> T lend(Work<T> work) {
    try (Connection connection = borrow(pools().own, OWN_SILENCE_MILLIS)) {
      try {
        return work.on(connection);
      } catch (SQLException | RuntimeException e) {
        engine.closeAfter(e); // first, because the pool commits on a connection that it gets back
        if (e instanceof RuntimeException
            && !(e instanceof DatabaseException)
            && engine.isClosedByFailure()) {
          throw new SQLException(e); // H2's own classes throw unchecked exceptions
        }
        throw e;
      }
    } catch (SQLException e) {
      throw noted(new DatabaseException(e));
    } catch (DatabaseException e) {
      throw noted(e);
    }
  }

  Connection forRoute() throws SQLException {
    return borrow(pools().routes, ROUTE_SILENCE_MILLIS);
  }

  /** The data source for migrations, which run before any connection has been lent. */
  DataSource source() {
    return pools.own;
  }

  private Connection borrow(DataSource from, int silenceMillis) throws SQLException {
    Connection connection = from.getConnection();
    try {
      if (engine.shared()) {
        connection.setNetworkTimeout(Runnable::run, silenceMillis);
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private DatabaseException noted(DatabaseException failure) {
    engine.closeAfter(failure);
    if (failure.isSilence()) {
      LOG.warn("The database has stopped answering, so all its connections are replaced");
      for (Connection connection : List.copyOf(open)) {
        try {
          connection.abort(Runnable::run);
        } catch (SQLException e) {
          LOG.debug("A connection was closed already", e);
        }
      }
      Stream.of(pools.own, pools.routes)
          .forEach(each -> each.flush(AgroalDataSource.FlushMode.IDLE));
    }
    return failure;
  }

  @Override
  public synchronized void close() {
    closed = true;
    pools.close();
  }
}
