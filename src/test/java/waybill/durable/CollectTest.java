package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.history.History;
import waybill.durable.queue.CollectedItem;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** Batches of hand-offs, and the runs that follow from a done one. */
class CollectTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String SEND = "- to: destination:crm?method=PUT";

  private long items(int count, String options) {
    return own.start(
        "- split: {jq: '[range(%d)]', steps: [to: 'durable:bulk']}".formatted(count),
        route("durable:bulk?" + options, SEND));
  }

  @Test
  void fullBatchesGoAtOnceAndTheRestInTimeAlsoAfterACrash() {
    long run = items(7, "collect=3&within=5m&concurrentConsumers=1");
    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.bodies()).containsExactly("[0,1,2]", "[3,4,5]");
    world.crash();
    world.restart();
    world.advance(Duration.ofSeconds(299));
    assertThat(own.bodies()).hasSize(2);

    world.advance(Duration.ofSeconds(1));
    world.advance(Duration.ofDays(1));
    assertThat(own.bodies()).hasSize(3).endsWith("[6]");
    List<Long> batches = world.store().db().read(sql -> CollectedItem.batchesOf(sql, run));
    assertThat(batches)
        .containsExactlyInAnyOrderElementsOf(
            world.runs("bulk").stream().map(History.Run::id).toList());
    assertThat(
            world
                .store()
                .db()
                .<List<Long>>read(sql -> CollectedItem.sourcesOf(sql, batches.get(2))))
        .containsExactly(run);
  }

  @Test
  void aTickStartsABatchOnlyIfItHasItems() {
    items(2, "collect=100&cron=0 6 * * *&zone=UTC");
    assertThat(own.bodies()).isEmpty();
    world.advance(Duration.ofDays(1));
    world.advance(Duration.ofDays(1));

    assertThat(own.bodies()).containsExactly("[0,1]");
  }

  @Test
  void aBatchIsBoundedInBytesAndAnItemToo() {
    long run =
        own.start(
            "- split: {jq: '[range(6) | \"x\" * 900000]', steps: [to: 'durable:bulk']}",
            route("durable:bulk?collect=100&within=1m", "- setBody: {jq: '[length]'}\n" + SEND),
            route(
                "durable:large?api=true",
                "- setBody: {jq: '\"x\" * 1100000'}\n- to: durable:bulk"));
    long large = world.submit("large", "{}", "large");
    world.advance(Duration.ofMinutes(1));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.bodies()).containsExactly("[4]", "[2]");
    assertThat(world.run(large).cause()).contains("larger than 1 MB");
  }

  @Test
  void aStepThatFailsLeavesNoItemAndItemsWithoutACollectorAreReported() {
    own.failAt("/first", Answer.status(400));
    long run =
        own.start(
            "- to: durable:bulk\n- to: destination:crm?method=PUT&path=/first",
            route("durable:bulk?collect=9&within=1d", SEND));
    own.finish(run);
    assertThat(world.count("collected_item")).isOne();
    assertThat(world.waybill().api().erasure().find("order-17").unfinished()).contains(run);

    own.write("- to: durable:bulk", route("durable:bulk", SEND));
    world.restart();
    world.advance(Duration.ofMinutes(2));
    assertThat(world.alertText()).contains("collected items are waiting");
  }

  @Test
  void aDoneRunRaisesOneEventAndWhatFollowsFromThatNone() {
    own.start(
        "- setVariable: {name: who, constant: Ann}\n- to: durable:last\n- to: durable:last",
        route("durable:last", "- setBody: {jq: '{n: 7}'}"),
        route(
            "durable:told?event=done",
            "- setBody: {jq: '[.flow, .step, .result.n, variable(\"who\"), variable(\"doneRun\")]'}\n- to: durable:bulk"),
        route("durable:bulk?collect=1&within=1m", SEND),
        route("durable:fails?api=true", "- to: run:fail?cause=no"));
    world.submit("fails", "{}", "fails");
    world.advance(Duration.ofMinutes(5));

    assertThat(own.bodies()).containsExactly("[[\"job\",\"last\",7,\"Ann\",\"order-17\"]]");
  }
}
