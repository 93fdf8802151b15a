package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;

/** What Camel's patterns mean inside a durable step, as docs/routes.md states it. */
class StepTest {
  private static final String SINK = OwnRoutes.route("durable:sink", "- to: destination:crm");

  @AutoClose private final InProcess world = new InProcess();
  private final Receiver crm = world.own(new Receiver(world.clock));

  private long start(String steps, String body) {
    world.set("crm.url", crm.url());
    world.route("test.camel.yaml", SINK + OwnRoutes.route("durable:test", steps));
    world.start();
    long run = world.submit("test", body, "k");
    world.settle();
    return run;
  }

  private List<String> bodies() {
    return crm.calls().stream().map(Call::body).toList();
  }

  @Test
  void theManualsFlowRuns() {
    String example = Manual.example("routes.md", "ticket");
    assertThat(example.lines()).hasSizeLessThanOrEqualTo(20);
    world.route("ticket.camel.yaml", example);
    world.set(
        "helpdesk.url",
        crm.url() + "/v2",
        "helpdesk.header-name",
        "X-Desk",
        "helpdesk.header-value",
        "desk-key");
    crm.answerFirst(Answer.status(400), Answer.json(201, "{\"id\":7}"));
    world.start();
    long run = world.submit("ticket", "{'title': 'No coffee'}", "k");
    world.advanceUntil(run, "done", Duration.ofSeconds(10));

    assertThat(world.result(run)).isEqualTo("{\"id\":7}");
    assertThat(crm.calls())
        .hasSize(2)
        .allSatisfy(
            call -> {
              assertThat(call.target() + " " + call.header("X-Desk"))
                  .isEqualTo("/v2/tickets desk-key");
              assertThat(call.json())
                  .isEqualTo(Json.parse("{\"subject\":\"No coffee\",\"externalId\":\"k\"}"));
            });
    assertThat(world.attempts(run).toString()).doesNotContain("desk-key");
  }

  @Test
  void handOffsOfAFailedAttemptAreDropped() {
    long run =
        start(
            "- to: durable:sink\n- throwException: {exceptionType: java.lang.IllegalStateException, message: oops}",
            "1");

    assertThat(world.run(run).cause()).isEqualTo("step test failed: oops");
    assertThat(crm.calls()).isEmpty();
  }

  @Test
  void aHandledExceptionCountsAsDoneWithItsHandOffs() {
    world.route(
        "handler.camel.yaml",
        """
        - routeConfiguration:
            onException:
              - onException:
                  exception: [java.lang.IllegalStateException]
                  handled: {constant: "true"}
                  steps:
                    - setBody: {constant: handled}
                    - to: durable:sink
        """);
    long run =
        start(
            "- to: durable:sink\n- throwException: {exceptionType: java.lang.IllegalStateException, message: oops}",
            "1");

    assertThat(world.run(run).state()).isEqualTo("done");
    assertThat(bodies()).containsExactlyInAnyOrder("1", "handled");
  }

  @Test
  void splitAndMulticastHandOffAllOrNothing() {
    long run =
        start(
            """
        - split:
            jq: .[]
            parallelProcessing: true
            steps:
              - multicast:
                  steps:
                    - to: durable:sink
                    - to: durable:sink
        """,
            "[1,2]");

    assertThat(world.run(run).state()).isEqualTo("done");
    assertThat(bodies()).containsExactlyInAnyOrder("1", "1", "2", "2");
  }

  @Test
  void callsThatSucceededAreNotRepeatedAfterAWaitAndNoCatchSwallowsTheWait() {
    world.set("crm.rate-limit", "2/1m");
    long run =
        start(
            """
        - split:
            jq: .[]
            steps:
              - doTry:
                  steps:
                    - to: destination:crm
                    - doCatch:
                        exception: [java.lang.Exception]
                        steps:
                          - setBody: {constant: swallowed}
        """,
            "[1,2,3,3,5]");
    world.advanceUntil(run, "done", Duration.ofMinutes(1));

    assertThat(bodies()).containsExactly("1", "2", "3", "3", "5");
  }

  @Test
  void variablesCrossStepsAsDataAndHeadersDoNot() throws IOException {
    String next =
        """
        - from:
            uri: durable:next
            steps:
              - setBody: {jq: 'variable("all").n'}
              - to:
                  uri: destination:crm
                  parameters: {path: "/people/{who}", query: "q={who}"}
        """;
    world.route("next.camel.yaml", next);
    start(
        """
        - setVariable: {name: who, jq: .who}
        - setVariable: {name: all, jq: .}
        - setHeader: {name: X-Early, constant: "1"}
        - to: durable:next?delay=5s
        """,
        "{\"who\":\"a/b?c=${x}&d\",\"n\":5}");
    String first = Files.readString(world.folder.resolve("routes/test.camel.yaml"));

    /* The step is renamed while its work waits, and then gets its old name back. */
    world.route("test.camel.yaml", first.replace("durable:next", "durable:renamed"));
    world.route("next.camel.yaml", next.replace("durable:next", "durable:renamed"));
    world.restart();
    world.advance(Duration.ofSeconds(10));
    assertThat(world.alertText()).contains("durable:next: work is waiting for this step");
    world.route("test.camel.yaml", first);
    world.route("next.camel.yaml", next);
    world.restart();
    world.settle();

    String encoded = "a%2Fb%3Fc%3D%24%7Bx%7D%26d";
    assertThat(crm.calls())
        .singleElement()
        .satisfies(
            call -> {
              assertThat(call.target() + " " + call.body())
                  .isEqualTo("/people/" + encoded + "?q=" + encoded + " 5");
              assertThat(call.header("X-Early")).isNull();
            });
  }

  @Test
  void aRouteCanFailItsRunForGood() {
    long run =
        start(
            "- to:\n    uri: run:fail\n    parameters: {cause: 'no 100% + ${body}'}",
            "${env:HOME}");

    assertThat(world.run(run))
        .extracting(History.Run::state, History.Run::cause)
        .containsExactly("failed", "no 100% + ${env:HOME}");
    assertThat(world.alertText()).contains("k: no 100%");
  }

  @Test
  void tenThousandWaitingRunsAddNoThreads() {
    world.start();
    Supplier<Long> workers =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(t -> t.getName().matches("provision.*|Camel.*|waybill.*"))
                .count();
    eventually(
        () -> assertThat(world.waybill().mailboxes().statuses().get(0).lastGoodPoll()).isNotNull());
    long before = workers.get() + 1; // the IDLE timer may not have started yet
    long first =
        world.submit(
            "provision",
            "{}",
            IntStream.range(0, 10_000).mapToObj(String::valueOf).toArray(String[]::new));
    world.advance(Duration.ofSeconds(149));

    assertThat(world.count("pending where name = 'provision-answer'")).isEqualTo(10_000);
    eventually(() -> assertThat(workers.get()).isLessThanOrEqualTo(before));
    world.advance(Duration.ofSeconds(1));
    assertThat(world.result(first)).isEqualTo("hello world");
  }
}
