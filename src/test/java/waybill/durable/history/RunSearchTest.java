package waybill.durable.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Watched;
import waybill.testing.OwnRoutes;

class RunSearchTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();

  @Test
  void aRunThatEndsBetweenAnyTwoQueriesOfAListIsListedOnce() throws SQLException {
    own.start("- to: run:await?key=never");
    AtomicInteger queries = new AtomicInteger();
    listed(query -> queries.incrementAndGet());
    assertThat(queries).hasValueGreaterThan(2);

    for (int n = 1; n <= queries.get(); n++) {
      long run = own.submit("{}");
      AtomicInteger left = new AtomicInteger(n);
      List<Long> ids =
          listed(
              query -> {
                if (left.decrementAndGet() == 0) {
                  own.world.cancel(run);
                }
              });
      assertThat(own.state(run)).isEqualTo("cancelled");
      assertThat(ids).as("ended before query %d", n).containsOnlyOnce(run).hasSize(n + 1);
    }
  }

  private List<Long> listed(Consumer<String> watcher) throws SQLException {
    return Watched.read(
            own.world.store().db(),
            watcher,
            sql -> RunSearch.of("job", null).page(sql, Long.MAX_VALUE, 100))
        .runs()
        .stream()
        .map(History.Run::id)
        .toList();
  }
}
