package waybill.durable;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** to: durable:NAME?join=true. */
class JoinTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String FAN_OUT =
      "- split: {jq: ., steps: [to: 'durable:item']}\n- to: durable:all?join=true";
  private static final String ALL = route("durable:all", "- to: destination:crm?path=/all");

  private List<String> joined() {
    return own.crm.calls().stream()
        .filter(call -> call.path().equals("/all"))
        .map(Receiver.Call::body)
        .toList();
  }

  @Test
  void theManualsQuote() {
    world.set("shop.url", own.crm.url());
    own.crm.answer(
        call -> Answer.json(200, "{\"price\": " + call.path().replace("/prices/", "") + "}"));
    world.route("quote.camel.yaml", Manual.example("routes.md", "quote"));
    world.start();
    long run = world.submit("quote", "{\"parts\": [{\"id\": 3}, {\"id\": 40}]}", "k");
    world.settle();

    assertThat(world.result(run)).isEqualTo("{\"total\":43}");
  }

  @Test
  void joinsNestAndKeepTheOrderOfTheHandOffsAcrossRestarts() {
    own.write(
        FAN_OUT,
        ALL,
        route(
            "durable:item",
            """
        - choice:
            when:
              - jq: type == "array"
                steps:
                  - to: durable:inner?join=true
                  - split: {jq: ., steps: [to: "durable:item"]}
              - jq: type == "object" and .slow
                steps:
                  - setBody: {jq: "{late: true}"}
                  - to: durable:item?delay=1h
        """),
        route("durable:inner", "- setBody: {jq: '{inner: .}'}"));
    world.start();
    long run = own.submit("[{\"slow\": true}, [1, [{\"slow\": true}, 2], []], \"007\"]");
    assertThat(joined()).isEmpty();

    world.restart();
    world.advance(Duration.ofHours(1));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(joined())
        .containsExactly(
            "[{\"late\":true},{\"inner\":[1,{\"inner\":[{\"late\":true},2]},{\"inner\":[]}]},\"007\"]");
    assertThat(world.count("branch") + world.count("branch_result") + world.count("waiter"))
        .isZero();
  }

  @Test
  void aSplitOfTenThousand() {
    long run =
        own.start(
            "- setBody: {jq: '[range(10000) | {n: .}]'}\n" + FAN_OUT,
            ALL,
            route("durable:item", "- setBody: {jq: '[.n, 0]'}"));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(joined())
        .containsExactly(
            IntStream.range(0, 10_000)
                .mapToObj(n -> "[" + n + ",0]")
                .collect(joining(",", "[", "]")));
  }

  @Test
  void aHeldBranchKeepsItWaitingAndAStoppedRunNeverRunsIt() {
    own.crm.answer(
        call ->
            call.body().matches("4\\d\\d")
                ? Answer.status(Integer.parseInt(call.body()))
                : Answer.json(200, 1));
    own.write(FAN_OUT, ALL, route("durable:item", "- to: destination:crm?hold=409&fail=422"));
    world.start();
    long held = own.submit("[1, 409]");
    long cancelled = own.submit("[1, 409]");
    long failed = own.submit("[1, 422]");
    world.cancel(cancelled);
    world.advance(Duration.ofDays(1));
    assertThat(joined()).isEmpty();

    own.crm.recover();
    world.retry(held);
    world.advance(Duration.ofDays(1));

    assertThat(Stream.of(held, cancelled, failed).map(own::state))
        .containsExactly("done", "cancelled", "failed");
    assertThat(joined()).containsExactly("[1,{}]");
    world.advance(Duration.ofDays(91));
    assertThat(world.count("branch") + world.count("branch_result")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[3000000]", "[1800000, 1800000, 1800000, 1800000, 1800000]"})
  void resultsThatAreTooLargeHoldTheJoinAndItsUndoStillRuns(String sizes) {
    own.write(
        FAN_OUT,
        route("durable:all?undo=durable:back", "- to: destination:crm?path=/all"),
        route("durable:back", "- to: destination:crm?method=DELETE"),
        route("durable:item", "- setBody: {jq: '\"x\" * .'}"));
    world.start();
    long run = own.submit(sizes);
    assertThat(world.run(run).cause()).startsWith("the results for this join are too large");

    world.cancel(run);
    world.awaitState(run, "cancelled");
    assertThat(joined()).isEmpty();
  }

  @Test
  void resultsPastTheLimitAreNotStored() {
    own.write(
        FAN_OUT + "\n- to: durable:item?delay=1h",
        ALL,
        route("durable:item?concurrentConsumers=1", "- setBody: {jq: '\"x\" * 500000'}"));
    world.start();
    long run = own.submit(Collections.nCopies(60, 1).toString());
    assertThat(world.count("branch_result")).isBetween(17, 45);

    world.advance(Duration.ofHours(1));
    assertThat(world.run(run).cause()).startsWith("the results for this join are too large");
  }

  @Test
  void aResultThatALaterOneReplacesDoesNotCountTowardsTheLimit() {
    long run =
        own.start(
            "- to: durable:item\n- to: durable:all?join=true",
            route("durable:all", "- setBody: {jq: 'map(length)'}"),
            route("durable:item", "- split: {jq: '[range(12)]', steps: [to: 'durable:leaf']}"),
            route("durable:leaf", "- setBody: {jq: '\"x\" * 1000000'}"));

    assertThat(world.result(run)).isEqualTo("[1000000]");
  }

  @Test
  void twoJoinsInOneAttemptHoldIt() {
    long run =
        own.start(
            "- to: durable:all\n- to: durable:all?join=true\n- to: durable:all?join=true", ALL);

    assertThat(world.run(run).cause()).startsWith("a step has one join");
  }
}
