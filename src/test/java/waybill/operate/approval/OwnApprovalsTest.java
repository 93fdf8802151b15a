package waybill.operate.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Approvals in an integrator's routes. */
class OwnApprovalsTest extends ApprovalWorld {
  private static final String ASK =
      route(
          "durable:ask",
          """
      - setVariable: {name: who, jq: .who}
      - to: approval:open?approver=${variable.who}&title=Order
      - to: durable:answer
      """);
  private static final String ANSWER =
      route(
          "durable:answer",
          """
      - to: approval:await
      - setBody: {jq: '{asked: variable("who"), decision}'}
      - to: destination:crm
      """);

  @Test
  void eachBranchAwaitsItsOwnQuestion() {
    long run =
        own.start(
            "- split: {jq: '[{who: \"ann@example.com\"}, {who: \"bob@example.com\"}]', steps: [to: 'durable:ask']}",
            ASK,
            ANSWER);
    for (ApprovalRequest ask : open()) {
      world
          .store()
          .db()
          .write(sql -> asks().decide(sql, ask, ask.approver().startsWith("ann"), "test", ""));
    }
    world.awaitState(run, "done");

    assertThat(own.bodies())
        .containsExactlyInAnyOrder(
            "{\"asked\":\"ann@example.com\",\"decision\":\"approved\"}",
            "{\"asked\":\"bob@example.com\",\"decision\":\"rejected\"}");
  }

  @Test
  void aQuestionThatAnotherBranchWithdrawsWakesItsStep() {
    own.finish(
        own.start(
            "- setBody: {jq: '{who: \"ann@example.com\"}'}\n- to: durable:ask\n- to: durable:withdraw?delay=5m",
            ASK,
            ANSWER,
            route("durable:withdraw", "- to: approval:withdraw")));

    assertThat(own.bodies()).containsExactly("{\"asked\":\"ann@example.com\",\"decision\":null}");
  }

  @Test
  void aQuestionIsHandedOverWithoutItsRouteKnowing() {
    long run =
        own.start(
            "- setBody: {jq: '{who: \"ann@example.com\"}'}\n- to: durable:ask",
            ASK,
            ANSWER.replace("variable(\"who\")", ".who"));
    handTo("bob@example.com");
    world.settle();
    String token =
        world
            .mail
            .sentTo("bob@example.com")
            .get(0)
            .text()
            .replaceFirst("(?s).*?/approve/(\\S+).*", "$1");
    world
        .store()
        .db()
        .change(
            sql -> asks().decide(sql, asks().byToken(sql, token).orElseThrow(), true, "test", ""));
    world.awaitState(run, "done");
    assertThat(own.bodies())
        .containsExactly("{\"asked\":\"bob@example.com\",\"decision\":\"approved\"}");
  }

  @Test
  void theQuestionOfACancelledRunIsListedNoMore() {
    long run =
        own.start("- setBody: {jq: '{who: \"ann@example.com\"}'}\n- to: durable:ask", ASK, ANSWER);
    assertThat(world.store().db().read(asks()::unansweredByApprover))
        .containsOnlyKeys("ann@example.com");
    world.cancel(run);
    assertThat(world.store().db().read(asks()::unansweredByApprover)).isEmpty();
  }

  /** Asks Ann, and goes on with these steps. */
  private long askAnd(String steps) {
    return own.start(
        "- setBody: {jq: '{who: \"ann@example.com\"}'}\n- to: durable:ask",
        ASK,
        route("durable:answer", steps));
  }

  private ApprovalRequest question(long run) {
    return world.store().db().read(sql -> asks().latest(sql, run)).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({"silent, ann", "handed over, bob", "decided, ann"})
  void aReminderGetsThePresentLinkAndItsRouteGoesOn(String meanwhile, String approver) {
    long run =
        askAnd(
            """
            - to: approval:await?for=1d
            - to: approval:link
            - setBody: {jq: '[property("approver"), property("link")]'}
            - to: destination:crm
            - to: approval:await
            """);
    if (meanwhile.equals("handed over")) {
      handTo("bob@example.com");
    } else if (meanwhile.equals("decided")) {
      decide(true);
    }
    world.advance(Duration.ofDays(1));

    assertThat(own.bodies())
        .singleElement()
        .asString()
        .contains(approver + "@example.com", "/approve/" + question(run).token());
    assertThat(own.state(run)).isEqualTo(meanwhile.equals("decided") ? "done" : "pending");
  }

  @ParameterizedTest
  @CsvSource({"link, needs an approval:open", "code, works only in the flow approval-code"})
  void anActionThatHasNothingToGiveHoldsItsStep(String action, String cause) {
    long run = own.start("- to: approval:" + action + "\n- to: destination:crm");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains(cause);
  }

  @Test
  void aHandOversRouteThatHasLostItsEventIsHeld() throws Exception {
    world.editRoute(
        "approval-mails.camel.yaml",
        "- to: approval:link",
        "- setBody: {jq: '{}'}\n        - to: approval:link");
    askAnd("- to: approval:await");
    handTo("bob@example.com");
    world.settle();

    assertThat(world.runs(HandOvers.FLOW).get(0).cause()).contains("needs the body");
  }

  @ParameterizedTest
  @ValueSource(strings = {"await", "open?approver=bob@example.com&title=Undo"})
  void anUndoThatNeedsADecisionIsHeld(String action) {
    long run =
        own.start(
            "- setBody: {jq: '{who: \"ann@example.com\"}'}\n- to: durable:ask",
            ASK.replace("uri: durable:ask", "uri: durable:ask?undo=durable:back"),
            ANSWER,
            route("durable:back", "- to: approval:" + action));
    world.cancel(run);
    world.settle();

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.alertText()).contains("nobody can decide");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "- to: approval:await?for=2d\n- to: destination:crm\n- to: approval:await?for=2d\n- to: destination:crm",
        "- loop: {constant: 2, steps: [to: 'approval:await?for=2d', to: 'destination:crm']}"
      })
  void eachWaitOfOneLengthGetsItsOwnTimeAndKeepsItAcrossACrash(String steps) {
    long run = askAnd(steps);
    world.advance(Duration.ofDays(2));
    world.advance(Duration.ofDays(1));
    world.crash();
    world.restart();
    world.advance(Duration.ofHours(23));
    assertThat(own.calls()).hasSize(1);

    world.advance(Duration.ofHours(1));
    assertThat(own.calls()).hasSize(2);
    assertThat(own.state(run)).isEqualTo("done");
  }
}
