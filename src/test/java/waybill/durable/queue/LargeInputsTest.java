package waybill.durable.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Pieces;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** Large variables and replies are stored in slices, come back whole, and go piece by piece. */
class LargeInputsTest {
  private static final String NOTE = "Zoë ".repeat(40_000);
  private static final String SET_NOTE = "- setVariable: {name: note, jq: '\"Zoë \" * 40000'}\n";
  private static final String SEND_NOTE =
      "- setBody: {jq: '{note: variable(\"note\"), body: .}'}\n- to: destination:crm?method=PUT";

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  @Test
  void largeVariablesReachAStepAndAJoinAndArePurged() {
    long run =
        own.start(
            SET_NOTE + "- setBody: {jq: '[1]'}\n- to: durable:part\n- to: durable:all?join=true",
            route("durable:part", SEND_NOTE + "\n- setBody: {jq: '[\"y\" * 100000]'}"),
            route("durable:all", SEND_NOTE));
    own.finish(run);

    assertThat(own.crm.calls())
        .allMatch(call -> call.json().path("note").asText().equals(NOTE))
        .extracting(call -> call.json().path("body").toString())
        .containsExactly("[1]", "[[\"" + "y".repeat(100_000) + "\"]]");
    assertThat(world.count("step where length(variables) > 1000")).isZero();
    assertThat(world.found("zoe")).containsExactly(run);

    world.advance(Duration.ofDays(91));
    assertThat(world.count("step_part")).isZero();
  }

  @Test
  void anUndoGetsTheLargeVariablesOfItsStepWhichThenGo() {
    own.failAt("/room", Answer.status(503), Answer.status(503), Answer.status(503));
    long run =
        own.start(
            "- to: durable:book",
            route(
                "durable:book?undo=durable:restore",
                SET_NOTE
                    + "- to: destination:crm?method=PUT&path=/room\n- to: durable:later?delay=1h"),
            route("durable:later", "- to: run:fail?cause=full"),
            route("durable:restore", SEND_NOTE));
    world.advanceUntil(run, "failed", Duration.ofMinutes(10));

    assertThat(own.crm.calls())
        .last()
        .matches(call -> call.json().path("note").asText().equals(NOTE));
    world.settle();
    assertThat(world.count("journal") + world.count("journal_part") + world.count("spent_journal"))
        .isZero();
  }

  @Test
  void variablesPastTheLimitTogetherHoldTheStep() {
    long run =
        own.start(
            "- setVariable: {name: a, jq: '\"x\" * 9000000'}\n- setVariable: {name: b, jq: 'variable(\"a\")'}\n- to: durable:next",
            route("durable:next", "- to: destination:crm"));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.alertText()).contains("the variable b cannot be stored", "16 MB");
  }

  @Test
  void soDoTooManyValues() {
    long run =
        own.start(
            "- setVariable: {name: rows, jq: '[range(250001) | [.]]'}\n- to: durable:next",
            route("durable:next", "- to: destination:crm"));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.alertText()).contains("the variable rows cannot be stored", "500,000");
  }

  @Test
  void aLargeReplyIsSweptPieceByPiece() {
    own.start("- to: destination:crm");
    JournalEntry entry =
        JournalEntry.blank(0, JournalEntry.State.DONE, new JournalEntry.Identity("", "", "", ""));
    List<Integer> slicesLeft = new ArrayList<>();

    world
        .store()
        .db()
        .change(
            sql -> {
              JournalRows.save(
                  sql,
                  List.of(new JournalRows.Answered(99, entry, new byte[2 * Pieces.BYTES + 1])));
              JournalRows.discard(sql, List.of(99L));
              while (JournalRows.anySpent(sql)) {
                JournalRows.sweep(sql);
                slicesLeft.add(sql.count("select count(*) as n from journal_part"));
              }
            });

    assertThat(slicesLeft).endsWith(128, 64, 0);
  }

  @Test
  void aRefusedOutcomeEndsItsTurnThoughEveryWorkerWaitsForThat() {
    Answer file = new Answer(200, Map.of(), "x".repeat(3 << 20));
    own.crm.answer(call -> file);
    own.write(
        "- to: durable:fetch\n".repeat(3),
        route(
            "durable:fetch?concurrentConsumers=1",
            "- to: destination:crm?method=GET\n- to: durable:item"),
        route("durable:item", "- to: destination:crm"));
    world.start();
    world
        .store()
        .db()
        .change(
            sql -> sql.update("alter table step add constraint no_item check (name <> 'item')"));

    own.submit("{}");

    assertThat(world.count("pending where cause like '%could not be stored%'")).isEqualTo(3);
  }
}
