package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.UnknownCall;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver.Answer;

/** What happens to a call whose outcome is not known. */
class RepeatTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String KEY = "Idempotency-Key";

  private List<String> keys() {
    return own.crm.calls().stream().map(call -> call.header(KEY)).distinct().toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 500, 502, 504, 520, 524, 303})
  void aPostThatMayHaveArrivedWaitsForAPersonWhateverCatchesOrRedelivers(int status) {
    own.crm.answerFirst(Answer.status(status));
    world.route(
        "handler.camel.yaml",
        "- routeConfiguration: {onException: [onException: {exception: [java.lang.Exception], redeliveryPolicy: {maximumRedeliveries: 3, redeliveryDelay: 1}}]}");
    long run =
        own.start(
            """
        - doTry:
            steps:
              - to: destination:crm?path=/orders
              - doCatch: {exception: [java.lang.Exception], steps: [to: "destination:crm?path=/instead"]}
        """);
    world.advance(Duration.ofHours(1));
    assertThat(own.calls()).containsExactly("/orders");
    assertThat(world.alertText())
        .contains("order-17: POST " + own.crm.url() + "/orders at crm may have arrived");

    world.decide(run, JournalEntry.Decision.SEND_AGAIN, "");
    world.awaitState(run, "done");
    assertThat(own.calls()).containsExactly("/orders", "/orders");
  }

  @Test
  void aCallThatArrivedGoesOnWithTheReplyThatAPersonGives() {
    own.crm.answerFirst(Answer.HANG_UP);
    long run =
        own.start(
            "- to: destination:crm?path=/orders\n- setVariable: {name: id, jq: .id}\n- to: destination:crm?path=/orders/{id}/ship");
    world.decide(run, JournalEntry.Decision.ARRIVED, "{\"id\":7}");
    world.awaitState(run, "done");

    assertThat(own.calls()).containsExactly("/orders", "/orders/7/ship");
  }

  @Test
  void aPersonWhoLeftOutAReplyThatIsNeededIsAskedAgainAndARetrySendsNothing() {
    own.crm.answerFirst(Answer.HANG_UP);
    long run =
        own.start(
            "- to: destination:crm?path=/orders\n- setVariable: {name: id, jq: .id}\n- to: destination:crm?path=/orders/{id}/ship");
    world.decide(run, JournalEntry.Decision.ARRIVED, "");
    world.settle();
    world.retry(run);
    world.settle();
    assertThat(world.run(run).cause()).contains("the body is empty");
    assertThat(world.store().db().read(UnknownCall::byDestination)).isEmpty();

    world.decide(run, JournalEntry.Decision.ARRIVED, "{\"id\":7}");
    world.awaitState(run, "done");
    assertThat(own.calls()).containsExactly("/orders", "/orders/7/ship");
  }

  @Test
  void aCrashInTheMiddleOfAPostHoldsItAndRepeatsNoneBeforeIt() {
    own.crm.answer(
        call -> {
          if (call.path().equals("/second")) {
            world.crash();
          }
          return Answer.status(200);
        });
    own.write("- to: destination:crm?path=/first&method=PUT\n- to: destination:crm?path=/second");
    world.start();
    long run = world.submit("job", "{}", "k");
    eventually(() -> assertThat(world.hasCrashed()).isTrue());
    world.restart();
    world.awaitState(run, "held");

    assertThat(own.calls()).containsExactly("PUT /first", "/second");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      done | - to: destination:crm?method=GET
      done | - to: destination:crm?method=PUT
      done | - to: destination:crm?method=DELETE
      done | - to: destination:crm?repeatable=true
      done | - setBody: {jq: '{order: {id: "o-7"} }'}; - to: destination:crm
      done | - setBody: {jq: '{order: {id: 0} }'}; - to: destination:crm?method=PATCH
      done | - setBody: {constant: '{"order": {"id": 7} }'}; - to: destination:crm
      done | - setBody: {jq: '{order: {id: 7} }'}; - setHeader: {name: Content-Type, constant: application/x-www-form-urlencoded}; - to: destination:crm
      held | - setBody: {jq: '{order: {id: null} }'}; - to: destination:crm
      held | - setBody: {jq: '{order: {id: " "} }'}; - to: destination:crm
      held | - setBody: {jq: '{order: {id: {} } }'}; - to: destination:crm
      held | - setBody: {jq: '{id: 7}'}; - to: destination:crm
      held | - setBody: {jq: '{order: {id: variable("attempt")} }'}; - to: destination:crm?redeliver=false
      held | - to: destination:crm?path=/orders/{runKey}
      held | - setBody: {jq: '{id: variable("runKey")}'}; - to: destination:crm
      held | - setHeader: {name: Idempotency-Key, variable: runKey}; - to: destination:crm
      held | - to: destination:crm?method=PATCH
      held | - to: destination:crm?redeliver=false
      held | - to: CRM
      """)
  void aLostReplyIsRepeatedOnlyWhereThatIsSafe(String end, String steps) {
    world.set("crm.idempotency-field", "order.id");
    own.crm.answerFirst(Answer.HANG_UP);
    long run = own.start(steps.replace("; ", "\n").replace("CRM", own.crm.url()));
    world.advance(Duration.ofMinutes(1));

    assertThat(own.state(run)).isEqualTo(end);
    assertThat(own.calls()).hasSize(end.equals("done") ? 2 : 1);
  }

  @Test
  void aPostThatNeverConnectedOrWasSurelyRefusedIsTriedAgain() {
    world.set("crm.no-effect", "500, 502");
    world.set("crm.url", "http://127.0.0.1:" + Packaged.freePort());
    long run = own.start("- to: destination:crm");
    assertThat(world.run(run).cause()).contains("crm did not answer");
    world.set("crm.url", own.crm.url());
    own.crm.answerFirst(
        Answer.status(500),
        Answer.status(502),
        Answer.status(503),
        Answer.status(522),
        Answer.status(400),
        Answer.status(204));
    world.restart();
    own.finish(run);

    assertThat(own.calls()).hasSize(6);
  }

  @Test
  void aKeyThatTheRouteSetsInTheDeclaredHeaderIsSentAsItIs() {
    world.set("crm.idempotency-header", KEY);
    own.crm.answerFirst(Answer.status(502));
    own.finish(
        own.start("- setHeader: {name: Idempotency-Key, variable: runKey}\n- to: destination:crm"));

    assertThat(own.calls()).hasSize(2);
    assertThat(keys()).containsExactly("order-17");
  }

  @Test
  void aKeyThatChangesWithEachAttemptDoesNotDoubleItsCallAfterACrash() {
    world.set("crm.idempotency-field", "id");
    own.crm.answer(
        call -> {
          world.crash();
          return Answer.status(200);
        });
    own.write("- setBody: {simple: '{\"id\": \"${uuid}\"}'}\n- to: destination:crm");
    world.start();
    long run = world.submit("job", "{}", "k");
    eventually(() -> assertThat(world.hasCrashed()).isTrue());
    world.restart();
    world.awaitState(run, "held");

    assertThat(world.run(run).cause()).contains("it had another key then");
    assertThat(own.calls()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "- doTry: {steps: [PAY], doCatch: [{exception: [java.lang.Exception], steps: [CHEQUE]}]}",
        "- doTry: {steps: [split: {jq: '[.]', steps: [PAY]}], doCatch: [{exception: [java.lang.Exception], steps: [CHEQUE]}]}",
        "- doTry: {steps: [PAY], doCatch: [{exception: [java.lang.Exception], steps: []}]}",
        "- onException: {exception: [waybill.durable.TryAgain], handled: {constant: true}, steps: [CHEQUE]}\n- PAY",
      })
  void noHandlerMakesUpForAKeyedCallThatMayHaveArrived(String steps) throws IOException {
    world.set("crm.idempotency-field", "id");
    own.crm.answerFirst(Answer.status(502), Answer.HANG_UP, Answer.status(503), Answer.status(502));
    own.write(
        steps
            .replace("PAY", "to: 'destination:crm?path=/pay&redeliver=false'")
            .replace("CHEQUE", "to: 'destination:crm?path=/cheque'"));
    world.start();
    own.finish(own.submit("{\"id\": 7}"));

    assertThat(own.calls()).hasSize(5).containsOnly("/pay");
  }

  @Test
  void aHandlerStillGetsTheRefusalOfAKeyedCall() {
    world.set("crm.idempotency-field", "id");
    own.crm.answerFirst(Answer.status(503));
    own.write(
        "- doTry: {steps: [to: 'destination:crm?path=/pay'], doCatch: [{exception: [java.lang.Exception], steps: [to: 'destination:crm?path=/cheque']}]}");
    world.start();
    own.finish(own.submit("{\"id\": 7}"));

    assertThat(own.calls()).containsExactly("/pay", "/cheque");
  }

  @Test
  void otherValuesAreNotSentUnderAKeyThatMayHaveArrived() {
    world.set("crm.idempotency-field", "id");
    own.crm.answer(
        call ->
            call.method().equals("GET")
                ? Answer.json(200, Map.of("rate", own.calls().size()))
                : Answer.status(502));
    long run =
        own.start(
            "- to: destination:crm?method=GET\n- setBody: {jq: '{id: 6, rate}'}\n- to: destination:crm");
    world.advanceUntil(run, "held", Duration.ofMinutes(1));

    assertThat(world.run(run).cause()).contains("it had other values then");
    assertThat(own.bodies()).containsOnly("", "{\"id\":6,\"rate\":1}");
  }

  @Test
  void twoItemsUnderOneKeyAreHeldInsteadOfLosingTheSecond() {
    world.set("crm.idempotency-field", "id");
    long run =
        own.start(
            "- split: {jq: '[1, 2]', steps: [setBody: {jq: '{id: variable(\"runKey\"), n: .}'}, to: 'destination:crm']}");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains("has the same key as another call");
    assertThat(own.bodies()).containsExactly("{\"id\":\"order-17\",\"n\":1}");
  }

  @Test
  void theLeadFlowRetriesFlowfinityInAFolderWhoseDefaultsDoNotNameItsKey() throws IOException {
    try (InProcess site = new InProcess()) {
      site.withoutRedelivery();
      site.editRoute(
          "defaults.properties", "waybill.flowfinity.idempotency-field=ExternalTransactionId", "");
      site.flowfinity.answerFirst(Answer.status(500), Answer.HANG_UP);
      site.start();
      site.advanceUntil(site.submit("lead", Mails.SAMPLE, "k"), "done", Duration.ofMinutes(1));

      assertThat(site.flowfinity.calls()).hasSize(3);
    }
  }

  @Test
  void theCallsThatWouldWaitForAPersonAreListedWithTheirLines() {
    world.set("shop.url", own.crm.url(), "shop.idempotency-field", "id");
    own.write(
        """
        - to: destination:crm?path=/unsafe
        - to: destination:crm?path=/unlooked&redeliver=false
        - to: destination:crm?method=PUT
        - to: destination:crm?repeatable=true
        - to: destination:shop
        - to: direct:look
        - to: destination:crm?redeliver=false
        - to: CRM
        """
            .replace("CRM", own.crm.url()),
        route("direct:look", "- to: destination:crm?method=GET"));
    world.start();

    assertThat(world.waybill().unsafeCalls())
        .satisfiesExactly(
            call ->
                assertThat(call)
                    .startsWith("routes/own.camel.yaml, line 4: the POST to crm waits")
                    .contains("waybill.crm.idempotency-header"),
            call -> assertThat(call).contains("line 5: the POST to crm"),
            call -> assertThat(call).contains("line 11: a change through http:"));
  }

  @ParameterizedTest
  @ValueSource(ints = {201, 202, 204})
  void any2xxIsASuccessUnlessTheRouteListsOthers(int status) {
    own.crm.answer(call -> Answer.json(status, status == 204 ? "" : "{\"id\":7}"));
    long run =
        own.start("- to: destination:crm?path=/any\n- to: destination:crm?path=/only&success=200");
    assertThat(world.run(run).cause())
        .contains("/only at crm may have arrived: crm answered " + status);

    world.decide(run, JournalEntry.Decision.ARRIVED, "");
    world.awaitState(run, "done");
    assertThat(own.calls()).containsExactly("/any", "/only");
    assertThat(world.result(run)).isEqualTo(status == 204 ? "" : "{\"id\":7}");
  }

  @Test
  void aReplyThatIsTooLargeDoesNotMakeItsCallAgain() {
    own.crm.answerFirst(Answer.json(200, "1".repeat(Reply.LARGEST + 1)));
    long run = own.start("- to: destination:crm");
    world.decide(run, JournalEntry.Decision.ARRIVED, "");
    world.awaitState(run, "done");

    assertThat(own.calls()).hasSize(1);
  }

  @Test
  void aKeyOutlastsA500ANewTimeInTheBodyAndRunningTheInputAgain() {
    world.set("crm.idempotency-header", KEY);
    own.crm.answer(call -> own.calls().size() % 2 == 0 ? Answer.status(500) : Answer.HANG_UP);
    long run =
        own.start(
            "- to: durable:post",
            route("durable:post", "- setBody: {simple: '${uuid}'}\n- to: destination:crm"));
    for (int again = 0; again < 2; again++) {
      world.advance(Duration.ofMinutes(1));
      assertThat(world.runAgain(run)).isTrue();
    }
    own.crm.recover();
    own.finish(run);

    assertThat(own.calls()).hasSizeGreaterThan(5);
    assertThat(keys()).singleElement().isNotNull();
  }

  @Test
  void aDestinationMayAskForANewKeyAfterA500() {
    world.set("crm.idempotency-header", KEY, "crm.new-key-after-500", "true");
    own.crm.answerFirst(Answer.status(500), Answer.status(500), Answer.status(500));
    long run = own.start("- to: destination:crm");
    assertThat(keys()).as("a redelivery follows no look").hasSize(1);
    own.finish(run);

    assertThat(keys()).hasSize(2);
  }

  @Test
  void equalCallsHaveKeysOfTheirOwn() {
    world.set("crm.idempotency-header", KEY);
    own.finish(
        own.start(
            "- split: {jq: '[{}, {}]', steps: [to: 'destination:crm', to: 'durable:more']}",
            route("durable:more", "- to: destination:crm")));

    assertThat(keys()).hasSize(4);
  }
}
