package waybill.durable.db;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import waybill.base.settings.Settings;

/** What differs between the two databases. */
public sealed interface DatabaseEngine permits H2, Postgres, InMemory {
  /** PostgreSQL if {@code db.url} is set, and otherwise the embedded database. */
  static DatabaseEngine from(Settings settings) {
    H2 embedded = H2.from(settings);
    Optional<Postgres> server = Postgres.from(settings.group("db"));
    if (server.isPresent()
        // The work in the embedded database would silently be left behind.
        && Files.exists(embedded.file())) {
      settings.fault(
          "db.url",
          "is set, but "
              + embedded
              + " holds a database. Run the command move-to-postgres, or remove it.");
    }
    return server.isPresent() ? server.get() : embedded;
  }

  String url();

  /** An embedded database is guarded by its folder, not by a password. */
  default String username() {
    return "waybill";
  }

  default String password() {
    return "";
  }

  /** Whether other processes may write to the same tables. */
  default boolean shared() {
    return false;
  }

  /** The driver's settings, apart from those in the URL, which win. */
  default Map<String, String> driverSettings() {
    return Map.of();
  }

  /** Connects outside the pool, which gives one clear failure instead of the pool's retries. */
  default Connection connectFirst() throws SQLException {
    return connect();
  }

  private Connection connect() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(driverSettings());
    properties.putAll(Map.of("user", username(), "password", password()));
    return DriverManager.getConnection(url(), properties);
  }

  /** The settings for the pool's connections, given what the first one has shown. */
  default Map<String, String> poolSettings(Connection first) throws SQLException {
    return driverSettings();
  }

  /** Checks that the database could be opened, and describes it. Changes nothing. */
  default String probe() throws SQLException, IOException {
    try (Connection connection = connect()) {
      return this + " " + connection.getMetaData().getDatabaseProductVersion();
    }
  }

  /** Reads the database as it is, without a migration. Gives nothing if there is none yet. */
  default <T> Optional<T> peek(Function<Sql, T> query) throws SQLException {
    try (Connection connection = connect();
        Sql sql = new Sql(connection, shared())) {
      return Optional.of(query.apply(sql));
    }
  }

  /** Closes an embedded database if the failure is one of its file. */
  default void closeAfter(Throwable failure) {}

  /** Whether a failure has closed an embedded database, which {@link #connectFirst} opens again. */
  default boolean isClosedByFailure() {
    return false;
  }

  /** Begins a transaction. */
  default void begin(Sql sql) {}

  /** Makes the commit that just returned survive a power cut. */
  default void sync(Connection connection) throws SQLException {}

  /**
   * Housekeeping for an embedded database, called by the writing thread between transactions. True
   * if there is more to do.
   */
  default boolean tidy(Connection connection, boolean idle) throws SQLException {
    return false;
  }
}
