package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.settings.Misconfigured;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunRestarter;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** Runs that take turns by orderBy. */
class OrderTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private void start(String steps, String... more) {
    world.route(
        "own.camel.yaml",
        route("durable:job?api=true&orderBy=${jq(.id)}", steps) + String.join("", more));
    world.start();
  }

  private long submit(String id, int version) {
    return world.submit("job", "{\"id\":\"%s\",\"v\":%d}".formatted(id, version), id + version);
  }

  private List<Integer> versionsOf(String id) {
    return own.crm.calls().stream()
        .map(Receiver.Call::json)
        .filter(body -> body.path("id").asText().equals(id))
        .map(body -> body.path("v").asInt())
        .toList();
  }

  @Test
  void eachValuesChangesArriveInOrderThroughFailuresAndACrash() {
    Random random = new Random(1);
    own.crm.answer(call -> Answer.status(random.nextInt(3) == 0 ? 503 : 200));
    start("- to: durable:put", route("durable:put", "- to: destination:crm?method=PUT"));
    for (int version = 0; version < 6; version++) {
      for (String id : List.of("a", "b", "c")) {
        submit(id, version);
      }
      if (version == 3) {
        world.settle();
        world.crash();
        world.restart();
      }
    }
    world.runs("job").forEach(run -> own.finish(run.id()));

    assertThat(List.of("a", "b", "c"))
        .allSatisfy(id -> assertThat(versionsOf(id)).isSorted().contains(0, 1, 2, 3, 4, 5));
    assertThat(world.count("run_lock")).isZero();
  }

  @Test
  void aHeldRunBlocksItsValueAloneAndACancelBehindItLetsNobodyOvertake() {
    start("- to: destination:crm?hold=422");
    own.crm.answer(
        call -> {
          eventually(() -> assertThat(world.runs("job")).hasSize(5));
          return Answer.status(call.json().path("v").asInt() == 1 ? 422 : 200);
        });
    long held = submit("a", 1);
    long second = submit("a", 2);
    submit("a", 3);
    submit("a", 4);
    submit("b", 5);
    world.advance(Duration.ofMinutes(2));
    assertThat(world.alertText()).contains("(3 runs waiting behind it)");
    world.cancel(second);
    world.settle();
    assertThat(versionsOf("a")).containsExactly(1);
    assertThat(versionsOf("b")).containsExactly(5);

    world.cancel(held);
    world.settle();
    assertThat(versionsOf("a")).containsExactly(1, 3, 4);
  }

  @Test
  void aRunWithoutAValueIsHeldAndTakesItsTurnOnceItIsCorrected() {
    start("- to: run:await?key=go-${jq(.v)}");
    long none = world.submit("job", "{\"v\":2}", "none");
    long first = submit("a", 1);
    world.settle();
    assertThat(world.run(none).cause()).isEqualTo("orderBy needs ${jq(.id)}, which has no value");

    world
        .store()
        .db()
        .change(
            sql ->
                new RunRestarter(world.store())
                    .restart(sql, none, Payload.json("{\"id\":\"a\",\"v\":2}")));
    world
        .store()
        .db()
        .change(
            sql ->
                world
                    .store()
                    .sentSignals()
                    .sendOnce(sql, new NewSignal("go-2", Payload.json("{}"), null), "go"));
    world.settle();
    assertThat(own.state(none)).isEqualTo("pending");
    world.cancel(first);
    world.awaitState(none, "done");
  }

  @Test
  void theItemsOfOneStepKeepTheirOrderAndAStepMayComeBackToItsFlow() {
    own.start(
        """
      - split:
          jq: '[range(30) | {id: "a", v: ., again: true}]'
          steps:
            - idempotentConsumer: {jq: .v, idempotentRepository: change-runs, steps: [to: "durable:change"]}
      """,
        route(
            "durable:change?orderBy=${jq(.id)}",
            """
      - to: destination:crm
      - filter: {jq: 'variable("seen") == null', steps: [setVariable: {name: seen, constant: x}, setBody: {jq: '{}'}, to: "durable:change"]}
      """));

    assertThat(versionsOf("a")).hasSize(30).isSorted();
    assertThat(own.bodies().subList(0, 2)).last().isEqualTo("{}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
     durable:next?orderBy=a              | durable:next            | this hand-off starts none
     durable:next?collect=5              | durable:next            | collect needs one of within
     durable:next?within=5m              | durable:next            | within does nothing
     durable:next?collect=5&within=5m    | durable:next?delay=1s   | have no delay
     durable:next?collect=5&within=5m&api=true | durable:next      | collect gathers hand-offs
     durable:next?every=1h&orderBy=a     | log:x                   | orderBy does nothing
     """)
  void anOptionThatWouldBeIgnoredIsRefused(String from, String to, String told) {
    own.write("- to: " + to, route(from, "- log: x"));

    assertThatThrownBy(world::start).isInstanceOf(Misconfigured.class).hasMessageContaining(told);
  }
}
