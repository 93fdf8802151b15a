package waybill.durable.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.queue.JournalEntry;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** Which calls a step makes again when it starts from its top. */
class CallJournalTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final Answer REFUSAL = Answer.status(400);
  private static final String LAST = "- to: destination:crm?path=/last\n";

  @Test
  void aCallIsKnownByWhatWasSentWhereverItStandsInAList() {
    Queue<String> lists = new ArrayDeque<>(List.of("[\"a\",\"b\"]", "[\"new\",\"b\",\"a\"]"));
    Set<String> refuse = new HashSet<>(Set.of("b"));
    own.crm.answer(
        call ->
            call.method().equals("GET")
                ? Answer.json(200, lists.remove())
                : Answer.status(refuse.remove(call.body().replace("\"", "")) ? 400 : 201));
    own.finish(
        own.start(
            """
        - to: destination:crm?method=GET
        - split: {jq: ., steps: [to: "destination:crm"]}
        """));

    assertThat(own.bodies()).containsExactly("", "\"a\"", "\"b\"", "", "\"new\"", "\"b\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "run:hold?cause=look",
        "run:wait?for=1m&since=${variable.receivedAt}",
        "destination:crm?path=/last"
      })
  void aChangeIsNotMadeAgainWhateverStopsTheStepAndThoughItHoldsTheTime(String stop) {
    own.failAt("/last", REFUSAL);
    long run =
        own.start(
            """
        - setBody: {simple: "${uuid}"}
        - to: destination:crm?path=/first
        - filter: {jq: 'variable("attempt") == 1', steps: [to: "%s"]}
        """
                .formatted(stop));
    world.retry(run);
    own.finish(run);

    assertThat(own.calls()).containsOnlyOnce("/first");
  }

  @Test
  void aCallThatAChangedLookHasChangedWaitsForAPerson() {
    AtomicInteger stock = new AtomicInteger(5);
    own.crm.answer(
        call ->
            call.path().equals("/last") && stock.get() == 6
                ? REFUSAL
                : Answer.json(200, call.method().equals("GET") ? stock.getAndIncrement() : 0));
    long run =
        own.start(
            "- to: destination:crm?method=GET\n- setBody: {jq: '{stock: (. + 1)}'}\n- to: destination:crm?path=/stock\n"
                + LAST);
    world.advanceUntil(run, "held", Duration.ofMinutes(1));
    assertThat(world.run(run).cause()).contains("/stock", "has sent something else before");

    world.decide(run, JournalEntry.Decision.ARRIVED, "");
    stock.set(6);
    own.crm.answer(call -> Answer.json(200, 6));
    own.finish(run);
    assertThat(own.calls()).containsOnlyOnce("/stock");
  }

  @Test
  void aLookIsMadeAnewAfterAFailureThatAnotherBranchsWaitHides() {
    world.set("slow.url", own.crm.url(), "slow.rate-limit", "1/10m");
    own.crm.answer(
        call ->
            switch (call.path()) {
              case "/look" -> Answer.status(own.calls().contains("/create") ? 200 : 404);
              case "/create" -> Answer.HANG_UP;
              default -> Answer.status(200);
            });
    long run =
        own.start(
            """
        - multicast:
            steps:
              - pipeline:
                  steps:
                    - to: destination:crm?method=GET&path=/look&success=200,404
                    - filter:
                        simple: ${header.CamelHttpResponseCode} == 404
                        steps: [to: "destination:crm?path=/create&redeliver=false"]
              - to: destination:slow?path=/one
              - to: destination:slow?path=/two
        """);
    assertThat(world.alertText()).contains("crm did not answer");
    own.finish(run);

    assertThat(own.calls()).containsExactly("GET /look", "/create", "/one", "/two", "GET /look");
  }

  @Test
  void looksAndCaughtFailuresDoNotUseUpARateLimit() {
    world.set("crm.rate-limit", "1/1m");
    own.crm.answer(
        call ->
            call.path().equals("/optional")
                ? REFUSAL
                : Answer.json(200, Map.of("text", "x".repeat(300_000))));
    long run =
        own.start(
            """
        - to: destination:crm?method=GET&path=/large
        - setVariable: {name: size, jq: .text | length}
        - doTry:
            steps:
              - to: destination:crm?path=/optional
              - doCatch: {exception: [java.lang.Exception], steps: [setBody: {constant: none}]}
        - to: destination:crm?path=/{size}
        """);
    own.finish(run);

    assertThat(own.calls()).containsExactly("GET /large", "/optional", "/300000");
    world.settle();
    assertThat(world.count("journal") + world.count("journal_part") + world.count("spent_journal"))
        .isZero();
  }

  @Test
  void aFailureIsReportedThoughARateLimitCutsEachRedeliveryShort() {
    world.set("crm.rate-limit", "1/1m");
    own.crm.answer(call -> Answer.status(500));
    own.start(LAST);
    world.advance(Duration.ofMinutes(1));

    assertThat(world.alertText()).contains("crm answered 500");
  }

  @Test
  void aListedRefusalIsSentAgainAfterAPersonHasMendedItsCause() {
    own.failAt("/", Answer.status(409));
    long run =
        own.start(
            """
        - to: destination:crm?success=200,409
        - filter: {simple: "${header.CamelHttpResponseCode} == 409", steps: [to: "run:hold?cause=locked"]}
        """);
    world.retry(run);
    world.awaitState(run, "done");

    assertThat(own.calls()).hasSize(2);
  }

  private long editHalfDone(String edited, String... more) {
    own.failAt("/last", REFUSAL);
    long run =
        own.start("- setBody: {constant: contact}\n- to: destination:crm?path=/rpc\n" + LAST);
    own.write(edited, more);
    world.restart();
    world.advance(Duration.ofMinutes(1));
    return run;
  }

  @Test
  void theCallThatFailedCanBeMendedInAStepThatIsHalfDone() {
    long run =
        editHalfDone(
            "- setBody: {constant: contact}\n- to: destination:crm?path=/rpc\n- to: destination:crm?path=/mended");

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.calls()).containsExactly("/rpc", "/last", "/mended");
  }

  @Test
  void aCallThatIsAddedBeforeOneThatWasMadeIsAskedAboutAndThenMadeOnce() {
    long run =
        editHalfDone(
            "- setBody: {constant: company}\n- to: destination:crm?path=/rpc\n- setBody: {constant: contact}\n- to: destination:crm?path=/rpc\n"
                + LAST);
    assertThat(world.run(run).cause()).contains("the route was edited");

    world.decide(run, JournalEntry.Decision.SEND_AGAIN, "");
    world.awaitState(run, "done");
    assertThat(own.bodies()).containsOnlyOnce("contact", "company");
  }

  @Test
  void aCallThatIsMovedIntoALaterStepHoldsTheRun() {
    long run =
        editHalfDone(
            "- setBody: {constant: contact}\n- to: durable:later",
            route("durable:later", "- to: destination:crm?path=/rpc"));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(own.calls()).containsOnlyOnce("/rpc");
  }

  @Test
  void aMailIsSentOnceAndEachOfALoopsHasAMessageIdOfItsOwn() {
    own.failAt("/last", REFUSAL);
    own.finish(
        own.start(
            "- loop: {constant: 2, steps: [to: 'outbox:hello?to=ann@example.com&subject=Hello']}\n"
                + LAST));

    assertThat(world.mail.sentTo("ann@example.com")).hasSize(2);
    assertThat(
            Pattern.compile("<\\w+@example.com>")
                .matcher(world.attempts(world.runs("job").get(0).id()).toString())
                .results()
                .map(MatchResult::group)
                .distinct())
        .hasSize(2);
  }

  @Test
  void changesThroughCamelsOwnComponentsAreMadeOnceAndTheirResultsReplayed() {
    own.crm.answerFirst(Answer.json(201, "{\"id\":7}"), REFUSAL);
    long run =
        own.start(
            """
        - to: sql:insert into invoice_request (vendor, invoice, amount, currency) values ('v', 'i', 1, 'EUR')?dataSource=#invoices
        - setVariable: {name: rows, header: CamelSqlUpdateCount}
        - to: %s/stock
        - setVariable: {name: id, jq: .id}
        - removeHeaders: {pattern: "*"}
        - to: destination:crm?path=/{id}/{rows}
        """
                .formatted(own.crm.url()));
    own.finish(run);

    assertThat(own.calls()).containsExactly("/stock", "/7/1", "/7/1");
    assertThat(world.count("invoice_request")).isOne();
  }

  @Test
  void aRunIsNotStartedAgainOnceACallOfItHasHadItsEffect() {
    own.failAt("/last", REFUSAL);
    long run = own.start("- to: destination:crm?path=/first\n" + LAST);

    assertThat(world.runAgain(run)).isFalse();
  }
}
