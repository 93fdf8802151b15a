package waybill.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import waybill.durable.db.Database;
import waybill.durable.db.H2;
import waybill.durable.db.Postgres;

/**
 * An empty database. PostgreSQL is the server that WAYBILL_TEST_POSTGRES names, in a schema of its
 * own; {@code -Ddatabase=postgres} runs every test there.
 */
public final class TestDatabase {
  private static final String SERVER = System.getenv("WAYBILL_TEST_POSTGRES");

  private static Path emptyH2;

  private TestDatabase() {}

  public static boolean isPostgres() {
    return "postgres".equals(System.getProperty("database"));
  }

  /** Skips the test without a server, but never in CI. */
  public static Postgres postgres() {
    assumeServer();
    String schema = "test_" + UUID.randomUUID().toString().replace("-", "");
    execute("create schema " + schema);
    return new Postgres(SERVER + "?currentSchema=" + schema, "postgres", "postgres");
  }

  /** Makes a data folder with all tables and no rows. */
  static synchronized void copyEmptyH2(Path data) {
    try {
      if (emptyH2 == null) {
        emptyH2 = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "empty-");
        Database.open(new H2(emptyH2)).close();
      }
      try (Stream<Path> files = Files.walk(emptyH2)) {
        for (Path file : files.toList()) {
          Files.copy(
              file, data.resolve(emptyH2.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a statement on the server, as its owner. */
  public static void execute(String statement) {
    assumeServer();
    try (Connection connection = DriverManager.getConnection(SERVER, "postgres", "postgres")) {
      connection.createStatement().execute(statement);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static Map<String, String> settings(String group, Postgres server) {
    return Map.of(
        group + ".url",
        server.url(),
        group + ".username",
        server.username(),
        group + ".password",
        server.password());
  }

  /** A link to the server, which closes with the world. */
  public static Link link(World world) {
    return world.own(new Link(port()));
  }

  public static int port() {
    assumeServer();
    return URI.create(SERVER.substring("jdbc:".length())).getPort();
  }

  /** The URL with the links as its hosts. */
  public static String through(String url, Link... links) {
    return url.replaceFirst(
        "//[^/]+",
        Stream.of(links)
            .map(link -> "127.0.0.1:" + link.port())
            .collect(Collectors.joining(",", "//", "")));
  }

  private static void assumeServer() {
    assumeTrue(SERVER != null || Ci.IS_ON, "WAYBILL_TEST_POSTGRES is not set");
  }
}
