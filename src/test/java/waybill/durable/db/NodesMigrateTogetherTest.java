package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;
import waybill.testing.OneDatabase;
import waybill.testing.TestDatabase;

/**
 * Two nodes start on one empty database. Flyway looks at it several times before it takes its lock.
 */
@OneDatabase
class NodesMigrateTogetherTest {
  @Test
  void nodeStartsWhereverAnotherOvertakesIt() {
    Postgres alone = TestDatabase.postgres();
    List<String> statements = new ArrayList<>();
    Schema.whole().migrate(watched(alone, statements::add), alone);
    long beforeLock = statements.stream().takeWhile(sql -> !sql.contains("advisory")).count();
    assertThat(beforeLock).isBetween(2L, statements.size() - 1L);

    for (int n = 1; n <= beforeLock + 1; n++) {
      overtakeBeforeStatement(n);
    }
  }

  private static void overtakeBeforeStatement(int number) {
    Postgres server = TestDatabase.postgres();
    List<String> statements = new ArrayList<>();
    List<Boolean> madeTables = new ArrayList<>();
    DataSource slow =
        watched(
            server,
            sql -> {
              statements.add(sql);
              if (statements.size() == number) {
                madeTables.add(Schema.whole().migrate(watched(server, other -> {}), server));
              }
            });

    madeTables.add(Schema.whole().migrate(slow, server));

    assertThat(madeTables).as("before statement %d", number).containsExactly(true, false);
  }

  /** Gives connections that report each query before it runs. */
  private static DataSource watched(Postgres server, Consumer<String> watcher) {
    @SuppressWarnings("serial")
    PGSimpleDataSource source =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return Watched.connection(getConnection(server.username(), server.password()), watcher);
          }
        };
    source.setUrl(server.url());
    return source;
  }
}
