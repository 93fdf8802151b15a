package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.TestDatabase;

class RouteConnectionsTest {
  private static final int ROUTES = 60;

  @TempDir Path folder;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "select * from alert_state | false",
        "update alert_state set reminders = 1 | true",
        "select * from final table (update alert_state set reminders = 1) | true"
      })
  void onH2OnlyAStatementThatWritesWaitsForTheWriterAndIsSynced(String text, boolean writes)
      throws SQLException {
    H2 engine = new H2(folder);
    AtomicInteger turns = new AtomicInteger();
    Lock turn =
        new ReentrantLock() {
          @Override
          public void lock() {
            turns.incrementAndGet();
            super.lock();
          }
        };
    Database.open(engine).close();
    try (Connection connection = RouteConnections.takingTurns(engine.connectFirst(), turn, engine);
        PreparedStatement statement = connection.prepareStatement(text)) {
      statement.execute();
    }

    assertThat(turns).hasValue(writes ? 1 : 0);
  }

  @Test
  void routesThatHoldEveryConnectionTheyCanGetDoNotStopTheWriter() {
    try (Database db =
        Database.open(TestDatabase.isPostgres() ? TestDatabase.postgres() : new H2(folder))) {
      DataSource source = RouteConnections.to(() -> db);
      CountDownLatch asking = new CountDownLatch(ROUTES);
      CountDownLatch written = new CountDownLatch(1);
      AtomicInteger holding = new AtomicInteger();
      for (int n = 0; n < ROUTES; n++) {
        threads.submit(
            () -> {
              asking.countDown();
              try (Connection connection = source.getConnection()) {
                holding.incrementAndGet();
                written.await();
              }
              return null;
            });
      }
      eventually(() -> assertThat(asking.getCount() == 0 && holding.get() >= 10).isTrue());

      for (int n = 0; n < 20; n++) {
        assertThat(db.<Integer>write(sql -> sql.update("update alert_state set id = id"))).isOne();
      }
      assertThat(holding).hasValue(10);
      written.countDown();
      eventually(() -> assertThat(holding).hasValue(ROUTES));
    }
  }
}
