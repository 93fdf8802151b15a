package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.history.History;
import waybill.testing.OwnRoutes;

/** A large fan-out does not delay the work that comes after it. */
class BulkTest {
  private static final int ROWS = 600;

  @AutoClose private final OwnRoutes own = new OwnRoutes();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "to: 'durable:item'",
        "idempotentConsumer: {jq: tostring, idempotentRepository: item-runs, steps: [to: 'durable:item']}"
      })
  void oneItemOvertakesTheRowsOfASheetInEachStep(String handOff) {
    CountDownLatch submitted = new CountDownLatch(1);
    own.crm.answer(
        call -> {
          eventually(() -> assertThat(submitted.getCount()).isZero());
          return own.crm.normally(call);
        });
    own.write(
        "- split: {jq: '[range(" + ROWS + ")]', steps: [" + handOff + "]}",
        route("durable:item?api=true", "- to: durable:post"),
        route("durable:post?concurrentConsumers=1", "- to: destination:crm?method=PUT"));
    own.world.start();
    long sheet = own.world.submit("job", "{}", "sheet");
    eventually(() -> assertThat(own.world.count("pending where name = 'post'")).isEqualTo(ROWS));
    own.world.submit("item", "\"urgent\"", "urgent");
    eventually(
        () -> assertThat(own.world.count("pending where name = 'post'")).isEqualTo(ROWS + 1));
    assertThat(own.world.store().db().<List<History.Step>>read(sql -> History.steps(sql, sheet)))
        .extracting(History.Step::state)
        .doesNotContain("bulk");
    submitted.countDown();
    own.world.settle();

    assertThat(own.bodies()).hasSize(ROWS + 1);
    assertThat(own.bodies().indexOf("\"urgent\"")).isBetween(0, 300);
  }
}
