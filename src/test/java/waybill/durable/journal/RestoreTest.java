package waybill.durable.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.history.History;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.Restores;
import waybill.durable.queue.UnknownCall;
import waybill.testing.Backup;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** A backup is made while work waits, the work is done, and the backup is restored. */
class RestoreTest {
  private static final String LATER = "- to: durable:post?delay=1h";
  private static final String POST = route("durable:post", "- to: destination:crm");

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private void restoreAfterADay() throws IOException {
    Backup backup = Backup.of(world);
    world.advance(Duration.ofDays(1));
    restore(backup);
  }

  private void restore(Backup backup) throws IOException {
    world.stop();
    world.clock.advance(Duration.ofMinutes(1));
    backup.restore(world);
    world.start();
    world.settle();
  }

  private List<String> keys() {
    return own.crm.calls().stream().map(call -> call.header("Idempotency-Key")).toList();
  }

  @Test
  void eachCallHasAKeyOfItsOwnAndHasItAgain() throws IOException {
    world.set("crm.idempotency-header", "Idempotency-Key");
    long run =
        own.start(
            LATER,
            route(
                "durable:post",
                "- split: {jq: '[1, 1, 2]', parallelProcessing: true, steps: [to: 'destination:crm', to: 'durable:item']}"),
            route(
                "durable:item",
                "- loop: {constant: 2, steps: [setBody: {jq: '{at: now, run: variable(\"runId\")}'}, to: 'destination:crm']}"));

    restoreAfterADay();

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(keys()).hasSize(18);
    assertThat(keys().subList(0, 9))
        .doesNotHaveDuplicates()
        .hasSameElementsAs(keys().subList(9, 18));
  }

  @Test
  void soHasEachUndo() throws IOException {
    world.set("crm.idempotency-header", "Idempotency-Key");
    own.start(
        "- split: {jq: '[1, 1]', steps: [to: 'durable:make']}\n- to: durable:fail?delay=1h",
        route("durable:make?undo=durable:unmake", "- log: made"),
        route("durable:unmake", "- to: destination:crm"),
        route("durable:fail", "- to: run:fail?cause=no"));

    restoreAfterADay();

    assertThat(keys()).hasSize(4);
    assertThat(keys().subList(0, 2))
        .doesNotHaveDuplicates()
        .hasSameElementsAs(keys().subList(2, 4));
  }

  @Test
  void aCallWithoutAKeyIsAskedAboutOnceAndNewWorkIsNot() throws IOException {
    long run = own.start(LATER, POST);

    restoreAfterADay();

    assertThat(own.calls()).hasSize(1);
    assertThat(world.run(run).cause()).contains("may have arrived: the database was restored");
    own.crm.answerFirst(Answer.status(409));
    world.decide(run, JournalEntry.Decision.SEND_AGAIN, "");
    own.finish(run);
    own.finish(own.submit("{}"));
    assertThat(own.calls()).hasSize(4);
  }

  @Test
  void soIsOneThatWasFailingAtTheBackup() throws IOException {
    own.crm.answerFirst(Answer.status(409));
    long run = own.start("- to: destination:crm");

    restoreAfterADay();

    assertThat(own.calls()).hasSize(2);
    assertThat(world.unknownCalls(run)).hasSize(1);
  }

  @Test
  void aStepWhoseTimeHadNotComeIsNotDoubted() throws IOException {
    long run = own.start("- to: durable:post?delay=2d", POST);

    restoreAfterADay();
    world.advance(Duration.ofDays(1));

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.calls()).hasSize(1);
  }

  @Test
  void aScheduleThatFindsItsItemsAgainPostsNoneUnasked() throws IOException {
    world.set("crm.idempotency-header", "Idempotency-Key", "plain.url", own.crm.url());
    own.start(
        "- log: unused",
        route(
            "durable:poll?every=1h",
            "- filter: {jq: 'variable(\"previous\") != null', steps: [idempotentConsumer: {constant: a, idempotentRepository: copy-runs, steps: [to: 'durable:copy']}]}"),
        route("durable:copy", "- to: destination:plain?path=/copy"),
        route("durable:report?every=1h", "- to: destination:crm?path=/report"));

    restoreAfterADay();

    assertThat(own.calls()).containsExactlyInAnyOrder("/report", "/report", "/copy");
    assertThat(world.runs("copy")).extracting(History.Run::state).containsExactly("held");
    assertThat(world.runs("report")).extracting(History.Run::state).containsExactly("held", "done");
  }

  @Test
  void afterAnEditAKeyNoLongerMakesACallSafe() throws IOException {
    world.set("crm.idempotency-header", "Idempotency-Key");
    long run = own.start("- setBody: {jq: '{item: 7}'}\n" + LATER, POST);
    Backup backup = Backup.of(world);
    world.advance(Duration.ofDays(1));
    own.write(LATER, route("durable:post", "- log: hello\n- to: destination:crm"));

    restore(backup);

    assertThat(own.calls()).hasSize(1);
    assertThat(world.unknownCalls(run))
        .extracting(UnknownCall::body)
        .containsExactly("{\"item\":7}");
  }

  @Test
  void aSagaThatHadSucceededIsNotUndoneAtItsDeadline() throws IOException {
    own.start(
        "- log: unused",
        route("durable:book?api=true&deadline=2h&undo=durable:unbook", LATER),
        route("durable:unbook", "- to: destination:crm?method=DELETE"),
        route("durable:post", "- to: destination:crm?method=PUT"));
    long run = world.submit("book", "{}", "k");
    world.settle();
    Backup backup = Backup.of(world);
    world.advance(Duration.ofHours(1));
    world.advance(Duration.ofDays(1));

    restore(backup);
    world.advance(Duration.ofHours(1));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.alertText()).contains("may have gone on in time");
    world.retry(run);
    own.finish(run);
    assertThat(own.calls()).containsExactly("PUT /", "PUT /");
  }

  @Test
  void norDoesAWaitWhoseSignalIsLostRunOutUnasked() throws IOException {
    long run = own.start("- to: run:await?key=paid&for=1h\n- to: destination:crm?method=DELETE");
    Backup backup = Backup.of(world);
    world.stop();
    world.clock.advance(Duration.ofDays(1));

    restore(backup);

    assertThat(world.run(run).cause()).isEqualTo(Restores.TIME_IS_UP);
    assertThat(own.calls()).isEmpty();
    world.retry(run);
    own.finish(run);
  }

  @Test
  void aRestartIsNoRestore() throws IOException {
    long run = own.start(LATER, POST);
    restore(Backup.of(world));
    long next = own.submit("{}");
    world.stop();
    world.clock.advance(Duration.ofDays(1));
    world.start();
    world.settle();

    assertThat(List.of(own.state(run), own.state(next))).containsOnly("done");
  }
}
