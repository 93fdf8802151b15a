package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/**
 * A retry can succeed: it is not stuck on a stored reply or a spent token, and comes when it is
 * asked to.
 */
class RetryTest {
  private static final Answer BUSY = Answer.json(200, "{\"ok\": false, \"why\": \"channel busy\"}");
  private static final Answer OK = Answer.json(200, "{\"ok\": true}");

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private long count(String path) {
    return own.calls().stream().filter(call -> call.endsWith(path)).count();
  }

  @Test
  void aReplyThatFailsSuccessWhenIsQuotedAndTriedAgain() {
    own.crm.answerFirst(BUSY, BUSY, OK);
    long run =
        own.start(
            "- to: destination:crm?successWhen=.ok == true and (.why // \"\") + \"x\" == \"x\"");
    assertThat(world.run(run).cause()).isEqualTo("crm answered 200: " + BUSY.body());
    own.finish(run);

    assertThat(own.calls()).hasSize(3);
    assertThat(world.alertText()).contains("channel busy");
  }

  @Test
  void aReplyThatSuccessWhenCannotReadIsAnUnknownOutcome() {
    own.crm.answerFirst(new Answer(200, Map.of("Content-Type", "text/html"), "<p>Back soon</p>"));
    long run = own.start("- to: destination:crm?successWhen=.ok");
    world.advance(Duration.ofHours(1));

    assertThat(world.run(run).cause()).contains("may have arrived", "Back soon");
    assertThat(own.calls()).hasSize(1);
  }

  @Test
  void aRepeatableCallIsMadeAnewWhenTheRouteFailsOnItsReplyAndOnlyThen() {
    own.failAt("/search", BUSY, BUSY, OK);
    own.finish(
        own.start(
            """
        - to: destination:crm?path=/chat&repeatable=true
        - to: destination:crm?path=/search&repeatable=true
        - validate: {jq: .ok == true}
        """));

    assertThat(own.calls()).containsExactly("/chat", "/search", "/search", "/search");
  }

  @Test
  void aRouteThatFailsOnAStoredReplyIsHeldUntilItDeclaresThatReplyARefusal() {
    own.crm.answerFirst(BUSY, OK);
    String check = "\n- validate: {jq: .ok == true}";
    long run = own.start("- to: destination:crm" + check);
    world.advanceUntil(run, "held", Duration.ofMinutes(1));
    world.retry(run);
    world.settle();
    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains("the same stored reply of POST", "successWhen");
    assertThat(own.calls()).hasSize(1);

    own.write("- to: destination:crm?successWhen=.ok" + check);
    world.restart();
    world.retry(run);
    own.finish(run);
    assertThat(own.calls()).hasSize(2);
  }

  private long startWithSession(int refusal) {
    own.crm.answer(
        call -> {
          if (call.path().equals("/login")) {
            return Answer.json(200, Map.of("token", "t" + count("/login")));
          }
          boolean expired = call.path().equals("/second") && call.header("Cookie").equals("t1");
          return Answer.status(expired ? refusal : 200);
        });
    return own.start(
        """
        - to: destination:crm?path=/login&repeatable=true
        - setVariable: {name: session, jq: .token}
        - setBody: {jq: "{}"}
        - setHeader: {name: Cookie, variable: session}
        - to: destination:crm?path=/first
        - setHeader: {name: Cookie, variable: session}
        - to: destination:crm?path=/second
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403})
  void aRefusedSessionSignsInAgainAndRepeatsNoOtherCall(int status) {
    own.finish(startWithSession(status));

    assertThat(own.calls()).containsExactly("/login", "/first", "/second", "/login", "/second");
  }

  @Test
  void aPersonsRetrySignsInAgainWhateverTheRefusal() {
    long run = startWithSession(419);
    world.advance(Duration.ofMinutes(1));
    assertThat(count("/login")).isOne();
    world.retry(run);
    own.finish(run);

    assertThat(List.of(count("/login"), count("/first"))).containsExactly(2L, 1L);
  }

  @Test
  void aReplayedReplyHasAllItsHeaders() {
    own.crm.answer(
        call ->
            call.path().equals("/login")
                ? Answer.status(200, "Set-Cookie", "a=1\nb=2")
                : Answer.status(count("/work") < 3 ? 400 : 200));
    own.finish(
        own.start(
            """
        - to: destination:crm?path=/login
        - setHeader: {name: Cookie, simple: "${exchangeProperty.replyHeaders[Set-Cookie]}"}
        - to: destination:crm?path=/work
        """));

    assertThat(own.crm.calls())
        .extracting(call -> call.header("Cookie"))
        .containsExactly(null, "a=1, b=2", "a=1, b=2", "a=1, b=2");
  }

  @Test
  void aTokenThatGetsA403IsRenewedOnceBeforeThatStatusCounts() {
    world.set(
        "crm.token-url",
        own.crm.url() + "/token",
        "crm.client-id",
        "id",
        "crm.client-secret",
        "hush-hush");
    Set<String> valid = ConcurrentHashMap.newKeySet();
    valid.add("Bearer token-2");
    own.crm.answer(
        call ->
            call.path().equals("/token")
                ? Answer.json(200, Map.of("access_token", "token-" + count("/token")))
                : Answer.status(valid.contains(call.header("Authorization")) ? 200 : 403));
    assertThat(own.state(own.start("- to: destination:crm?path=/work&fail=403"))).isEqualTo("done");

    valid.clear();
    assertThat(List.of(own.submit("{}"), own.submit("{}")))
        .extracting(own::state)
        .containsOnly("failed");
    assertThat(own.calls())
        .containsExactly("/token", "/work", "/token", "/work", "/work", "/token", "/work", "/work");
  }

  @ParameterizedTest
  @CsvSource({"403, false", "408, false", "409, true", "423, true"})
  void retryAfterCountsWithAnyRefusalAndPausesOthersUnlessItIsAboutOneRecord(
      int status, boolean othersGoOn) {
    own.crm.answerFirst(Answer.status(status, "Retry-After", "3600"));
    long run = own.start("- to: destination:crm?fail=403");
    assertThat(own.state(own.submit("{}"))).isEqualTo(othersGoOn ? "done" : "pending");
    world.advance(Duration.ofMinutes(59));
    assertThat(own.state(run)).isEqualTo("pending");
    world.advance(Duration.ofMinutes(2));

    assertThat(own.state(run)).isEqualTo("done");
  }
}
