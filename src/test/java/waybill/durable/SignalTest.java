package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.ws.rs.POST;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.camel.spi.CamelEvent;
import org.apache.camel.support.EventNotifierSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.history.Erasure;
import waybill.durable.history.History;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** run:await and run:signal. */
class SignalTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String SENDER =
      OwnRoutes.route(
          "durable:send?api=true",
          """
      - setVariable: {name: key, jq: .key}
      - setBody: {jq: .body}
      - to: run:signal?key=${variable.key}
      - filter: {jq: '. == "refused"', steps: [to: "run:hold?cause=no"]}
      """);
  private static final String POST = "- setBody: {jq: '[.]'}\n- to: destination:crm\n";

  private int sent;

  private void send(String key, String json) {
    world.submit("send", "{\"key\": \"" + key + "\", \"body\": " + json + "}", "signal-" + sent++);
    world.settle();
  }

  private History.Step lastStep(long run) {
    return world.store().db().read(sql -> History.steps(sql, run)).stream()
        .reduce((first, second) -> second)
        .orElseThrow();
  }

  @Test
  void everyRunGetsEachSignalOnceAndInOrderWhetherItCameFirstOrNot() {
    own.write("- to: run:await?key=news\n" + POST + "- to: durable:job", SENDER);
    world.start();
    send("news", "1");
    send("news", "\"refused\"");
    send("other", "0");
    own.submit("{}");
    assertThat(own.bodies()).containsExactly("[1]");

    world.restart();
    send("news", "null");
    long late = own.submit("{}");

    assertThat(own.bodies()).containsExactly("[1]", "[{}]", "[1]", "[{}]");
    assertThat(lastStep(late))
        .extracting(History.Step::waitsFor, History.Step::dueAt)
        .containsExactly("the signal news", null);
  }

  @Test
  void aWaitEndsInOneWayHoweverOftenItsStepRuns() {
    own.crm.answerFirst(Answer.status(409));
    long run =
        own.start(
            "- to: run:await?key=paid&for=3d\n- setBody: {jq: '[.]'}\n- to: destination:crm?hold=409",
            SENDER);
    Instant until = world.clock.instant().plus(Duration.ofDays(3));
    world.advance(Duration.ofDays(2));
    world.restart();
    assertThat(lastStep(run).dueAt()).isEqualTo(until);

    world.advance(Duration.ofDays(1));
    send("paid", "7");
    world.retry(run);
    world.settle();
    own.submit("{}");

    assertThat(own.bodies()).containsExactly("[null]", "[null]", "[7]");
  }

  @Test
  void signalsThatMeetTheirTimeoutsEachEndTheirWaitOnce() {
    own.write(
        "- to: run:await?key=${variable.runKey}&for=1m\n- setBody: {jq: '{run: variable(\"runKey\"), got: .}'}\n- to: destination:crm",
        SENDER);
    world.start();
    List<String> keys = IntStream.range(0, 60).mapToObj(n -> "k" + n).toList();
    world.submit("job", "{}", keys.toArray(String[]::new));
    for (String key : keys) {
      world.submit("send", "{\"key\": \"" + key + "\", \"body\": \"for " + key + "\"}", key);
      world.clock.advance(Duration.ofSeconds(2));
      world.waybill().tasks().tendAll();
    }
    world.advance(Duration.ofMinutes(1));

    assertThat(own.crm.calls())
        .extracting(call -> call.json().path("run").asText())
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(own.crm.calls())
        .extracting(Receiver.Call::json)
        .allMatch(
            json ->
                json.path("got").isNull()
                    || json.path("got").asText().equals("for " + json.path("run").asText()));
  }

  @Test
  void oneSignalWakesMoreRunsThanOneTransactionHolds() {
    own.write("- to: run:await?key=go", SENDER);
    world.start();
    world.submit(
        "job", "{}", IntStream.range(0, 2100).mapToObj(String::valueOf).toArray(String[]::new));
    world.settle();
    send("go", "1");

    assertThat(world.count("run where flow = 'job' and state = 'done'")).isEqualTo(2100);
  }

  @Test
  void waitsInASplitAndALoopKeepTheirOwnSignalsAndRepeatNoCall() {
    long run =
        own.start(
            """
        - split:
            jq: '["a", "b"]'
            parallelProcessing: true
            steps:
              - setVariable: {name: key, jq: .}
              - loop:
                  constant: 2
                  steps:
                    - to: run:await?key=${variable.key}
                    - setBody: {jq: '[variable("key"), .]'}
                    - to: destination:crm
        """,
            SENDER);
    List.of("b", "a", "b", "a").forEach(key -> send(key, String.valueOf(sent)));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.bodies())
        .containsExactlyInAnyOrder("[\"b\",0]", "[\"a\",1]", "[\"b\",2]", "[\"a\",3]");
  }

  @Test
  void aStepThatAwaitsOneKeyManyTimesGetsItsSignalsInOrder() {
    own.write(
        """
        - setVariable: {name: got, jq: '[]'}
        - loop:
            constant: 400
            steps:
              - to: run:await?key=many
              - setVariable: {name: got, jq: 'variable("got") + [.]'}
        - setBody: {jq: 'variable("got") == [range(400)]'}
        """,
        OwnRoutes.route(
            "durable:burst?api=true",
            "- split: {jq: '[range(.from; .from + 100)]', steps: [to: 'run:signal?key=many']}"));
    world.start();
    long run = own.submit("{}");
    for (int from = 0; from < 400; from += 100) {
      world.submit("burst", "{\"from\": " + from + "}", "from-" + from);
      world.settle();
    }

    assertThat(world.result(run)).isEqualTo("true");
  }

  @Test
  void aSignalWakesOneOfTheStepsOfARunThatAwaitIt() {
    AtomicInteger attempts = new AtomicInteger();
    long run =
        own.start(
            "- split: {jq: '[range(20)]', steps: [to: 'durable:part']}",
            OwnRoutes.route("durable:part", "- to: run:await?key=job\n" + POST),
            SENDER);
    world
        .camel()
        .getManagementStrategy()
        .addEventNotifier(
            new EventNotifierSupport() {
              @Override
              public void notify(CamelEvent event) {
                if (event instanceof CamelEvent.ExchangeSendingEvent sending
                    && sending.getEndpoint().getEndpointUri().contains("await")) {
                  attempts.incrementAndGet();
                }
              }
            });
    IntStream.range(0, 20).forEach(n -> send("job", String.valueOf(n)));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.bodies())
        .isEqualTo(IntStream.range(0, 20).mapToObj(n -> "[" + n + "]").toList());
    assertThat(attempts).hasValue(20);
  }

  @Test
  void aWokenStepThatDoesNotComeToItsWaitLeavesTheSignalToAnother() {
    own.write(
        "- to: durable:first\n- to: durable:second",
        OwnRoutes.route("durable:first", "- to: run:await?key=job"),
        OwnRoutes.route("durable:second", "- to: run:await?key=job\n" + POST),
        SENDER);
    world.start();
    own.submit("{}");
    own.write(
        "- to: durable:first\n- to: durable:second",
        OwnRoutes.route("durable:first", "- to: run:hold?cause=edited"),
        OwnRoutes.route("durable:second", "- to: run:await?key=job\n" + POST),
        SENDER);
    world.restart();
    send("job", "1");

    assertThat(own.bodies()).containsExactly("[1]");
  }

  @Test
  void parallelBranchesThatAwaitOneKeyEachKeepTheirSignal() {
    long run =
        own.start(
            """
            - split:
                jq: '[range(8)]'
                parallelProcessing: true
                steps: [to: "run:await?key=job", setBody: {jq: '[.]'}, to: "destination:crm"]
            """,
            SENDER);
    IntStream.range(0, 8).forEach(n -> send("job", String.valueOf(n)));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.bodies()).hasSize(8).doesNotHaveDuplicates();
  }

  @Test
  void aKeyThatWasMadeByChanceAndGivenOutStaysTheAwaitedOne() {
    long run =
        own.start(
            """
        - setVariable: {name: ticket, simple: "${uuid}"}
        - to: destination:crm?path=/{ticket}
        - to: run:await?key=${variable.ticket}
        """,
            SENDER);
    send(own.calls().get(0).substring(1), "[5]");

    assertThat(world.result(run)).isEqualTo("[5]");
  }

  @Test
  void aKeyWithAnEmptyPartHoldsTheStep() {
    long run =
        own.start(
            "- setVariable: {name: order, jq: .order}\n- to: run:await?key=paid-${variable.order}");

    assertThat(world.run(run).cause())
        .isEqualTo("the signal's key needs ${variable.order}, which has no value");
  }

  @Test
  void retentionAndErasureRemoveTheSignalsThatNoRunNeeds() {
    own.crm.answerFirst(Answer.status(409));
    long run = own.start("- to: run:await?key=needed\n- to: destination:crm?hold=409", SENDER);
    send("needed", "[\"Okonkwo\"]");
    send("early", "[\"Okonkwo\"]");
    send("unheard", "1");
    Erasure erasure = world.waybill().api().erasure();
    erasure.erase(List.of(), erasure.find("okonkwo").signals());
    world.advance(Duration.ofDays(89));
    assertThat(world.count("sent_signal")).isEqualTo(2);

    world.advance(Duration.ofDays(2));
    assertThat(world.count("sent_signal")).isOne();
    assertThat(world.runAgain(run)).isTrue();
    own.finish(run);
    world.advance(Duration.ofDays(91));

    assertThat(own.bodies()).containsExactly("[\"Okonkwo\"]", "[\"Okonkwo\"]");
    assertThat(world.count("sent_signal") + world.count("signal_cursor")).isZero();
  }
}
