package waybill.operate.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.MessagingException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.Payload;
import waybill.testing.MailServer;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** A step that asks, waits and calls from top to bottom. */
class QuestionsInOneStepTest extends ApprovalWorld {
  private static final String OPEN = "- to: approval:open?approver=ann@example.com&title=Order\n";

  private void signal(String key) {
    NewSignal signal = new NewSignal(key, Payload.json("{\"decision\":\"approved\"}"), null);
    world.store().db().change(sql -> world.store().sentSignals().sendOnce(sql, signal, key));
  }

  /** A stage is a call, in the middle of which Waybill dies, or the moment around a wait's end. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "/asked-ann",
        "waiting for ann",
        "ann has decided",
        "/between",
        "waiting for the signal",
        "signalled",
        "/asked-bob",
        "waiting for bob",
        "bob has decided",
        "/end"
      })
  void aStepAsksTwiceAndWaitsInBetweenWhereverItCrashes(String stage) {
    AtomicBoolean due = new AtomicBoolean(true);
    own.crm.answer(
        call -> {
          if (call.path().equals(stage) && due.getAndSet(false)) {
            world.crash();
          }
          return Answer.status(200);
        });
    own.write(
        OPEN
            + """
            - setBody: {jq: '[property("link")]'}
            - to: destination:crm?method=PUT&path=/asked-ann
            - to: approval:await?for=5d
            - setVariable: {name: first, jq: .decision}
            - to: destination:crm?method=PUT&path=/between
            - to: run:await?key=paid
            - to: approval:open?approver=bob@example.com&title=Order
            - setBody: {jq: '[property("link")]'}
            - to: destination:crm?method=PUT&path=/asked-bob
            - to: approval:await
            - setBody: {jq: '[variable("first"), .decision, .who]'}
            - to: destination:crm?method=PUT&path=/end
            """);
    world.start();
    long run = world.submit("job", "{}", "order");
    goOn(stage, "", "/asked-ann", "waiting for ann");
    decide(true);
    goOn(stage, "ann has decided", "/between", "waiting for the signal");
    signal("paid");
    goOn(stage, "signalled", "/asked-bob", "waiting for bob");
    decide(false);
    goOn(stage, "bob has decided", "/end", "");

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(world.count("ask")).isEqualTo(2);
    assertThat(own.crm.calls().stream().map(call -> call.path() + call.body()).distinct())
        .hasSize(4)
        .endsWith("/end[\"approved\",\"rejected\",\"bob@example.com\"]");
    assertThat(own.calls()).hasSizeLessThanOrEqualTo(stage.matches("/.*|.*ed") ? 5 : 4);
  }

  /**
   * Lets the step make its next call and come to rest, with a crash if the stage is among these.
   */
  private void goOn(String stage, String before, String call, String after) {
    if (stage.equals(before)) {
      world.crash();
      world.restart();
    } else if (stage.equals(call)) {
      eventually(() -> assertThat(world.hasCrashed()).isTrue());
      world.restart();
    }
    world.advance(Duration.ofHours(1));
    if (stage.equals(after)) {
      world.crash();
      world.restart();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "loop:\n    constant: 3",
        "split:\n    jq: '[1, 2, 3]'",
        "split:\n    jq: '[1, 2, 3]'\n    parallelProcessing: true"
      })
  void eachRoundOrItemHasItsOwnQuestionAlthoughAllReadAlike(String pattern) {
    String steps =
        "- setBody: {jq: '{}'}\n"
            + OPEN
            + """
            - to: approval:await
            - setBody: {jq: '[variable("approvalId"), .decision]'}
            - to: destination:crm
            """;
    long run = own.start("- " + pattern + "\n    steps:\n" + steps.indent(6));
    for (int round = 0; round < 3; round++) {
      decide(round != 1);
      world.settle();
      world.restart();
    }

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(world.count("ask")).isEqualTo(3);
    assertThat(own.bodies())
        .containsExactlyInAnyOrder("[1,\"approved\"]", "[2,\"rejected\"]", "[3,\"approved\"]");
  }

  @Test
  void aMailThatACrashRepeatsHasTheSameIdAndLink() throws MessagingException {
    own.crm.answer(
        call -> {
          own.crm.recover();
          world.crash();
          return Answer.status(200);
        });
    own.write(
        OPEN
            + """
            - setBody: {jq: 'property("link")'}
            - to: outbox:ask?to=ann@example.com&subject=Order
            - to: destination:crm?method=GET
            """);
    world.start();
    world.submit("job", "{}", "order");
    goOn("GET", "", "GET", "");

    String token = world.store().db().read(sql -> asks().byId(sql, 1)).orElseThrow().token();
    List<MailServer.Sent> mails = world.mail.sentTo("ann@example.com");
    assertThat(mails).hasSize(2).allMatch(mail -> mail.text().contains(token));
    assertThat(mails.get(1).message().getMessageID())
        .isEqualTo(mails.get(0).message().getMessageID());
    assertThat(world.count("ask")).isOne();
  }

  @Test
  void aHandOverRestartsTheOpenWaitAndNotOneThatHasEnded() {
    long run =
        own.start(
            OPEN
                + """
                - to: approval:await?for=5d
                - setVariable: {name: first, jq: .asked}
                - to: approval:await?for=2d&retire=true
                - setBody: {jq: '[variable("first"), .asked]'}
                """);
    world.advance(Duration.ofDays(5));
    world.advance(Duration.ofDays(1));
    handTo("bob@example.com");
    world.advance(Duration.ofHours(47));
    assertThat(open()).hasSize(1);

    world.advance(Duration.ofHours(1));
    assertThat(world.result(run)).isEqualTo("[\"ann@example.com\",\"bob@example.com\"]");
    assertThat(world.count("ask where state = 'retired'")).isOne();
  }

  @Test
  void aStepGoesOnWithWhatItHadReadWhenItAskedAndReadsTheRestAnew() {
    AtomicInteger looks = new AtomicInteger();
    AtomicInteger puts = new AtomicInteger();
    own.crm.answer(
        call ->
            call.path().equals("/pay")
                ? Answer.status(puts.incrementAndGet() <= 3 ? 503 : 200)
                : Answer.json(200, "{\"Amount\":" + looks.incrementAndGet() + "}"));
    long run =
        own.start(
            "- to: destination:crm?method=GET&path=/order\n- setVariable: {name: shown, jq: .Amount}\n"
                + OPEN
                + """
                - to: approval:await
                - to: destination:crm?method=GET&path=/rate
                - setBody: {jq: '[variable("shown"), .Amount]'}
                - to: destination:crm?method=PUT&path=/pay
                """);
    decide(true);
    own.finish(run);

    assertThat(world.count("ask")).isEqualTo(1);
    assertThat(own.crm.calls())
        .filteredOn(call -> call.path().equals("/pay"))
        .extracting(call -> call.body())
        .containsExactly("[1,2]", "[1,2]", "[1,2]", "[1,3]");
  }

  @Test
  void aDecisionDoesNotCountForAQuestionThatAnEditHasChanged() {
    String ask =
        "- setBody: {jq: '{Amount: %d}'}\n"
            + OPEN
            + "- to: approval:await\n- to: run:hold?cause=approved";
    long run = own.start(ask.formatted(100));
    decide(true);
    world.awaitState(run, "held");
    own.write(ask.formatted(900));
    world.restart();
    world.retry(run);
    world.settle();

    assertThat(open()).extracting(ApprovalRequest::details).containsExactly("{\"Amount\":900}");
  }

  @Test
  void theLinkReachesItsServiceButNotTheHistory() {
    long run =
        own.start(
            OPEN
                + "- setBody: {jq: '[property(\"link\")]'}\n- to: destination:crm?method=PUT&path=/chat\n- setBody: {jq: '[property(\"link\")]'}");
    String token = world.store().db().read(sql -> asks().latest(sql, run)).orElseThrow().token();

    assertThat(own.crm.calls().get(0).body()).contains(token);
    assertThat(world.result(run) + world.attempts(run)).contains("/approve/").doesNotContain(token);
  }

  @Test
  void aWithdrawalDoesNotReachTheQuestionThatItsStepOpensLater() {
    long run =
        own.start(
            "- to: approval:withdraw\n"
                + OPEN
                + "- to: approval:await?for=1d\n- to: approval:await");
    world.advance(Duration.ofDays(1));
    decide(true);
    world.settle();

    assertThat(world.result(run)).contains("approved");
  }

  @Test
  void noSignalOfACallerOrARouteStandsForADecision() {
    long run =
        own.start(
            OPEN + "- to: approval:await",
            OwnRoutes.route("durable:forge?api=true", "- to: run:signal?key=${jq(.key)}"));
    String key = open().get(0).signalKey();
    signal(key);
    world.submit("forge", "{\"key\": \"" + key + "\"}", "forged");
    world.settle();

    assertThat(world.count("sent_signal")).isEqualTo(2);
    assertThat(own.state(run)).isEqualTo("pending");
  }

  @Test
  void aDecisionOutlastsRetentionUntilItsRunEndsAndIsThenPurged() {
    long run =
        own.start(
            OPEN + "- to: durable:late?delay=100d",
            OwnRoutes.route("durable:late", "- to: approval:await"));
    handTo("bob@example.com");
    decide(true);
    world.advance(Duration.ofDays(99));
    assertThat(world.waybill().api().erasure().find("decided").signals()).isEmpty();
    world.advance(Duration.ofDays(1));
    assertThat(world.result(run)).contains("approved");

    world.advance(Duration.ofDays(91));
    assertThat(List.of("ask", "retired_link", "sent_signal", "signal_cursor"))
        .allMatch(table -> world.count(table) == 0);
  }
}
