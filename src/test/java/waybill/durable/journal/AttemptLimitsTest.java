package waybill.durable.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

class AttemptLimitsTest {
  private static final String LOOP =
      "- loop: {doWhile: true, constant: true, steps: [setBody: {constant: x}]}";
  private static final String JQ =
      "- setBody: {jq: 'try (reduce range(1e15) as $n (0; 1)) catch 0'}";

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private long begin(String steps) {
    own.write("- to: destination:crm?path=/first\n" + steps);
    world.start();
    long run = world.submit("job", "{}", "endless");
    eventually(() -> assertThat(own.calls()).isNotEmpty());
    return run;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        LOOP,
        JQ,
        "- doTry: {steps: [setBody: {jq: 'range(1e15) | empty'}, doCatch: {exception: [java.lang.Exception], steps: [to: 'destination:crm']}]}"
      })
  void anEndlessStepIsHeldAtTheLimit(String steps) {
    world.set("compute-limit", "3s");
    long run = begin(steps);

    eventually(
        () -> {
          world.clock.advance(Duration.ofSeconds(1));
          assertThat(own.state(run)).isEqualTo("held");
        });

    assertThat(world.run(run).cause()).contains("has computed for more than 3 s");
    assertThat(own.calls()).containsExactly("/first");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        LOOP,
        JQ,
        "- loop: {doWhile: true, constant: true, steps: [delay: {constant: 50}, to: 'destination:crm?method=GET']}"
      })
  void aCancelReachesIt(String steps) {
    long run = begin(steps);

    world.cancel(run);

    world.awaitState(run, "cancelled");
  }

  @Test
  void theTimeOfCallsDoesNotCount() {
    world.set("compute-limit", "3s");
    own.crm.answer(
        call -> {
          world.clock.advance(Duration.ofSeconds(1));
          return own.crm.normally(call);
        });

    assertThat(own.state(own.start("- split: {jq: '[range(10)]', steps: [to: 'destination:crm']}")))
        .isEqualTo("done");
  }

  @Test
  void aStopLetsTheCallUnderWayFinishAndBeginsNoOther() {
    own.crm.answer(
        call -> {
          if (call.path().equals("/first")) {
            eventually(() -> assertThat(world.waybill().dispatcher().isRunning()).isFalse());
          }
          return own.crm.normally(call);
        });
    long run = begin("- to: destination:crm?path=/second");

    world.stop();
    assertThat(own.calls()).containsExactly("/first");
    world.start();

    world.awaitState(run, "done");
    assertThat(own.calls()).containsExactly("/first", "/second");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      [range(2e6)];                                   1,000,000 items
      [repeat(1)] | length;                           recurses too deep
      reduce range(30) as $n ([1]: . + .);        1,000,000 items
      "x" * 1e9;                                      40,000,000 characters
      [range(5000) | "x" * 1e6];                      40,000,000 characters
      try ("x" * 1e9) catch 1;                        40,000,000 characters
      "x" * 2e6 | gsub("": "y");                  1,000,000 items
      "a" * 60 + "!" | test("^(a+)+\\\\1$");              searches for more than 10 s
      """)
  void aValueOrASearchPastItsLimitHoldsTheStep(String jq, String cause) {
    long run = own.start("- setBody: {jq: '" + jq.replace(':', ';') + "'}");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains(cause);
  }

  @ParameterizedTest
  @CsvSource({"50000, 1, done", "50001, 1, held", "500000, 1, held", "2000, 10000, held"})
  void soDoesASelect(int rows, int width, String state) {
    long run =
        own.start(
            "- to: sql:select repeat('x', "
                + width
                + ") as x from generate_series(1, "
                + rows
                + ")?dataSource=#invoices\n- setBody: {jq: length}");

    assertThat(own.state(run)).isEqualTo(state);
    assertThat(state.equals("done") ? world.result(run) : world.run(run).cause())
        .containsPattern("^50000$|more than 50,000 rows");
  }

  @ParameterizedTest
  @CsvSource({"20000, done", "40000, pending"})
  void aReplysHeaderHasALimitToo(int length, String state) {
    own.crm.answer(call -> Answer.status(200, "X-Trace", "x".repeat(length)));

    assertThat(own.state(own.start("- to: destination:crm?method=GET"))).isEqualTo(state);
  }
}
