package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import waybill.testing.TestDatabase;

class RouteConnectionsTest {
  private static final int ROUTES = 60;

  @TempDir Path folder;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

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
