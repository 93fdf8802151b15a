package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.UnknownCall;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/**
 * A backlog of calls without a key, while their service answers with errors that may follow an
 * effect.
 */
class UnsafeOutageTest {
  private static final int BACKLOG = 100;

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private void startBacklog(String steps) {
    own.write(steps + "- setBody: {variable: runKey}\n- to: destination:crm");
    world.start();
    world.submit(
        "job", "{}", IntStream.range(0, BACKLOG).mapToObj(n -> "k" + n).toArray(String[]::new));
    world.settle();
  }

  private void pass(int times, Duration step) {
    IntStream.range(0, times).forEach(any -> world.advance(step));
  }

  private long inState(String state) {
    return world.runs("job").stream().filter(run -> run.state().equals(state)).count();
  }

  private List<String> posted() {
    return own.crm.calls().stream()
        .filter(call -> call.method().equals("POST"))
        .map(Receiver.Call::body)
        .toList();
  }

  private List<UnknownCall> unknown() {
    return world.store().db().read(UnknownCall::byDestination).getOrDefault("crm", List.of());
  }

  private List<UnknownCall> decide(List<UnknownCall> calls, JournalEntry.Decision decision) {
    ManualRetries retries = new ManualRetries(world.store());
    return world.store().db().write(sql -> retries.decideAll(sql, calls, decision));
  }

  @Test
  void aLongOutageHoldsFewAndOneDecisionSendsThoseAgain() {
    own.crm.answer(call -> Answer.status(502));
    startBacklog("");
    long atFirst = inState("held");
    pass(40, Duration.ofMinutes(10));
    assertThat(atFirst).isBetween(5L, 20L);
    assertThat(inState("held")).as("with the probes 8, 16 and 32").isEqualTo(atFirst + 3);
    assertThat(world.alertText()).contains("crm answered 502");

    own.crm.recover();
    pass(2, Duration.ofMinutes(10));
    assertThat(inState("pending")).isZero();
    assertThat(posted()).hasSize(BACKLOG).doesNotHaveDuplicates();

    List<UnknownCall> calls = unknown();
    for (int expected : List.of(calls.size(), 0)) {
      assertThat(decide(calls, JournalEntry.Decision.SEND_AGAIN)).hasSize(expected);
    }
    world.settle();
    assertThat(inState("done")).isEqualTo(BACKLOG);
    assertThat(posted()).hasSize(BACKLOG + calls.size());
  }

  @Test
  void aServiceThatStillAnswersReadsLosesOneCallToEachProbe() {
    own.crm.answer(call -> Answer.status(call.method().equals("POST") ? 500 : 200));
    startBacklog("- to: destination:crm?method=GET\n");
    long atFirst = inState("held");
    pass(3, Duration.ofMinutes(10));

    assertThat(atFirst).isBetween(5L, 20L);
    assertThat(inState("held")).isEqualTo(atFirst + 3);
  }

  @Test
  void aServiceThatFailsEveryHeadIsFoundUpAllTheSameAfterARestartAndUnderATightRateLimit() {
    world.set("crm.rate-limit", "20/1m");
    own.crm.answer(call -> Answer.status(500));
    startBacklog("");
    own.crm.answer(call -> Answer.status(call.method().equals("HEAD") ? 500 : 200));
    world.restart();
    pass(20, Duration.ofMinutes(10));

    assertThat(inState("pending")).isZero();
    assertThat(posted()).hasSize(BACKLOG).doesNotHaveDuplicates();
  }

  @Test
  void parallelCallsOfOneStepAreDecidedTogether() {
    CountDownLatch underWay = new CountDownLatch(3);
    own.crm.answer(
        call -> {
          underWay.countDown();
          eventually(() -> assertThat(underWay.getCount()).isZero());
          return Answer.status(502);
        });
    long run =
        own.start(
            "- split: {jq: '[1, 2, 3]', parallelProcessing: true, steps: [to: 'destination:crm']}");
    decide(unknown(), JournalEntry.Decision.ARRIVED);
    world.awaitState(run, "done");

    assertThat(posted()).containsExactlyInAnyOrder("1", "2", "3");
  }
}
