package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.history.Erasure;
import waybill.durable.queue.StoreEntry;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** JSON that routes keep under a key. */
class StoreTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String COUNT =
      "- to: store:get?key=count\n- setBody: {jq: '(. // 0) + 1'}\n- to: store:put?key=count\n";

  private Optional<String> entry(String key) {
    return world.store().db().read(sql -> StoreEntry.find(sql, key)).map(StoreEntry::json);
  }

  @Test
  void aStepSeesItsOwnChangesAndOthersDoOnceItIsDone() {
    own.failAt("/end", Answer.status(400));
    long run =
        own.start(
            """
      - to: store:get?key=a&into=before
      - setBody: {jq: '{id: 9007199254740993}'}
      - to: store:put?key=a
      - to: store:put?key=b
      - to: store:delete?key=b
      - setBody: {jq: '"123"'}
      - to: store:put?key=text
      - to: store:get?key=b&into=gone
      - to: store:get?key=a
      - setBody: {jq: '[variable("before"), variable("gone"), .id]'}
      - to: destination:crm?method=PUT&path=/end
      """);
    assertThat(world.count("store_entry")).isZero();
    own.finish(run);

    assertThat(own.bodies()).containsOnly("[null,null,9007199254740993]");
    assertThat(Stream.of("a", "b", "text").flatMap(key -> entry(key).stream()))
        .containsExactly("{\"id\":9007199254740993}", "\"123\"");
  }

  @Test
  void stepsThatCountAtOnceLoseNoCount() {
    own.write(COUNT);
    world.start();
    world.submit(
        "job", "{}", IntStream.range(0, 40).mapToObj(n -> "run" + n).toArray(String[]::new));
    world.settle();

    assertThat(entry("count")).contains("40");
    assertThat(world.alerts()).isEmpty();
  }

  @Test
  void parallelBranchesThatOvertakeEachOtherHoldTheStep() {
    own.crm.answer(
        call -> {
          eventually(() -> assertThat(own.calls()).hasSize(2));
          return Answer.status(200);
        });
    long run =
        own.start(
            "- split:\n    jq: '[1, 2]'\n    parallelProcessing: true\n    steps:\n"
                + COUNT
                    .replace("- to: store:put", "- to: destination:crm?method=GET\n- to: store:put")
                    .indent(6));

    assertThat(world.run(run).cause()).contains("parallel branches of this step");
    assertThat(entry("count")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a-{id}", ".id"})
  void aKeyThatOnlyLooksLikeAnExpressionIsRefused(String key) {
    own.write("- to: store:get?key=" + key);

    assertThatThrownBy(world::start).hasMessageContaining("key would be the same for every run");
  }

  @Test
  void aStepThatHasActedOnAnOutdatedEntryIsHeld() {
    own.crm.answer(
        call -> {
          world
              .store()
              .db()
              .change(
                  sql -> StoreEntry.change(sql, Map.of("count", "7"), world.clock.instant(), 0));
          return Answer.status(200);
        });
    long run = own.start(COUNT + "- to: destination:crm");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains("an entry of the store was changed");
    assertThat(entry("count")).contains("7");
  }

  @Test
  void anEntryIsNoProofThatACallHasNotArrived() {
    own.crm.answerFirst(Answer.HANG_UP);
    long run = own.start("- to: store:get?key=a&into=known\n- to: destination:crm?redeliver=false");
    world.advance(Duration.ofHours(1));

    assertThat(world.unknownCalls(run)).hasSize(1);
    assertThat(own.calls()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
     {}                   | a-${jq(.id)} | which has no value
     {id: ("x" * 256)}    | ${jq(.id)}   | 1 to 255 characters
     ["x" * 1100000]      | a            | larger than 1 MB
     """)
  void aKeyOrValuePastItsLimitHoldsTheStep(String body, String key, String told) {
    long run = own.start("- setBody: {jq: '" + body + "'}\n- to: store:put?key=" + key);

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains(told);
  }

  @Test
  void erasureFindsAPersonInAKeyAndInAValue() {
    own.start(
        "- setBody: {jq: '{name: \"Maria Okonkwo\"}'}\n- to: store:put?key=one\n- setBody: {jq: '1'}\n- to: store:put?key=okonkwo@example.org\n- to: store:put?key=other");
    Erasure erasure = world.waybill().api().erasure();
    erasure.eraseEntries(erasure.find("okonkwo").entries());

    assertThat(world.store().db().<List<String>>read(sql -> StoreEntry.keys(sql, "", "", 9)))
        .containsExactly("other");
  }
}
