package waybill.durable.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Lane;
import waybill.durable.queue.RunOrigin;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** A crash at the call to {@code /poison} stands for a step that uses up the heap. */
class SuspectsTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  @Test
  void aStepThatEndsTheProcessThreeTimesIsHeldAndARetryGetsOneMoreTry() {
    own.crm.answer(
        call -> {
          world.crash();
          return Answer.status(200);
        });
    own.write(
        "- to: destination:crm?method=GET&path=/poison",
        route("durable:notice?event=held", "- log: held"));
    world.start();
    long run = world.submit("job", "{}", "poison");
    for (int crash = 0; crash < 3; crash++) {
      awaitCrashAndRestart();
    }
    world.advance(Duration.ofMinutes(2));

    assertThat(own.calls()).hasSize(3);
    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.alertText()).contains("has stopped three times during this step");
    assertThat(world.runs("notice")).hasSize(1);

    world.retry(run);
    awaitCrashAndRestart();
    world.settle();
    assertThat(own.calls()).hasSize(4);
    assertThat(own.state(run)).isEqualTo("held");
  }

  private void awaitCrashAndRestart() {
    eventually(() -> assertThat(world.hasCrashed()).isTrue());
    world.restart();
  }

  @Test
  void aSuspectWaitsForThoseUnderWayAndOthersWaitForIt() throws InterruptedException {
    SuspectTurns turns = new SuspectTurns();
    Claim first = claim(1, 0);
    Claim suspect = claim(2, 2);
    turns.enter(first);
    Thread alone = waitingAt(turns, suspect);
    Thread later = waitingAt(turns, claim(3, 0));

    turns.leave(first);
    alone.join();
    assertThat(later.isAlive()).isTrue();
    turns.leave(suspect);
    later.join();
  }

  private static Thread waitingAt(SuspectTurns turns, Claim claim) {
    Thread thread = new Thread(() -> turns.enter(claim));
    thread.start();
    eventually(() -> assertThat(thread.getState()).isEqualTo(Thread.State.TIMED_WAITING));
    return thread;
  }

  private static Claim claim(long id, int crashes) {
    return new Claim(
        id,
        "a",
        1,
        1,
        crashes,
        0,
        Lane.NEW,
        false,
        id,
        "a",
        Instant.EPOCH,
        RunOrigin.of("k", Instant.EPOCH),
        0,
        null,
        null,
        null);
  }
}
