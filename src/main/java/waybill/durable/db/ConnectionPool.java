package waybill.durable.db;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceListener;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jboss.logging.Logger;

/**
 * The open connections. After a failover they may all stay open and never answer, so when one has
 * been silent for too long, all are replaced.
 */
final class ConnectionPool implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ConnectionPool.class);
  private static final int OWN_SILENCE_MILLIS = 20_000;

  /** A route's own query may be slow. */
  private static final int ROUTE_SILENCE_MILLIS = 60_000;

  private static final int VALIDATION_SECONDS = 2;
  private static final int MOST_CONNECTIONS = 10;

  private final boolean remote;
  private final AgroalDataSource source;

  /**
   * A separate pool for the SQL of routes. In a shared pool, routes that wait for the writer could
   * take every connection and leave it none.
   */
  private final AgroalDataSource routes;

  private final Set<Connection> open = ConcurrentHashMap.newKeySet();

  ConnectionPool(DatabaseEngine engine, Map<String, String> driverSettings) throws SQLException {
    remote = engine.shared();
    source = open(engine, driverSettings, 1);
    routes = open(engine, driverSettings, 0);
  }

  private AgroalDataSource open(
      DatabaseEngine engine, Map<String, String> driverSettings, int fewest) throws SQLException {
    var configuration = new AgroalDataSourceConfigurationSupplier();
    var connections =
        configuration
            .connectionPoolConfiguration()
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
    try (Connection connection = borrow(source, OWN_SILENCE_MILLIS)) {
      return work.on(connection);
    } catch (SQLException e) {
      throw noted(new DatabaseException(e));
    } catch (DatabaseException e) {
      throw noted(e);
    }
  }

  Connection forRoute() throws SQLException {
    return borrow(routes, ROUTE_SILENCE_MILLIS);
  }

  /** The data source for migrations, which run before any connection has been lent. */
  DataSource source() {
    return source;
  }

  private Connection borrow(DataSource from, int silenceMillis) throws SQLException {
    Connection connection = from.getConnection();
    try {
      if (remote) {
        connection.setNetworkTimeout(Runnable::run, silenceMillis);
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  private DatabaseException noted(DatabaseException failure) {
    if (failure.isSilence()) {
      LOG.warn("The database has stopped answering, so all its connections are replaced");
      for (Connection connection : List.copyOf(open)) {
        try {
          connection.abort(Runnable::run);
        } catch (SQLException e) {
          LOG.debug("A connection was closed already", e);
        }
      }
      Stream.of(source, routes).forEach(each -> each.flush(AgroalDataSource.FlushMode.IDLE));
    }
    return failure;
  }

  @Override
  public void close() {
    routes.close();
    source.close();
  }
}
