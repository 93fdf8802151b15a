package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.TestDatabase;

/** Two nodes on one PostgreSQL. */
@OneDatabase
class NodesIT {
  @AutoClose private final Packaged world = new Packaged();
  private final int otherPort = Packaged.freePort();
  private final Http other =
      new Http("http://127.0.0.1:" + otherPort).basic("admin", Packaged.ADMIN_PASSWORD);

  @BeforeEach
  void usePostgres() {
    TestDatabase.settings("db", TestDatabase.postgres()).forEach(world::set);
  }

  private void startOther() {
    world.awaitLive(world.launch(otherPort, List.of()), otherPort);
  }

  @Test
  void anotherNodeTakesOverAStalledNodesStepAndMailboxAndTheStalledOneCommitsNothing() {
    CompletableFuture<Answer> late = new CompletableFuture<>();
    world.flowfinity.answer(
        call ->
            world.flowfinity.calls().size() == 1 ? late.join() : world.flowfinity.normally(call));
    world.set("flowfinity.response-timeout", "5m");
    Process stalled = world.start();
    world.mail.deliver(Mails.lead("first"));
    eventually(() -> assertThat(world.flowfinity.calls()).hasSize(1));
    startOther();
    assertThat(world.log().lines().filter(line -> line.endsWith("Reading mailbox imap/INBOX")))
        .hasSize(1);

    Packaged.signal(stalled, "STOP");
    world.mail.deliver(Mails.lead("second"));
    eventually(
        () ->
            assertThat(other.get("/api/runs?flow=lead&state=done").json().path("runs")).hasSize(2));
    late.complete(Answer.json(200, "{\"from\":\"the stalled node\"}"));
    Packaged.signal(stalled, "CONT");

    eventually(() -> assertThat(world.log()).contains("its lease had passed"));
    assertThat(other.get("/api/runs/1/result").json().path("LastName").asText()).isEqualTo("first");
    assertThat(world.flowfinity.calls()).hasSize(3);
  }

  @Test
  void aRateLimitAPauseAndAnAlertHoldAcrossNodes() {
    world.set("flowfinity.rate-limit", "10/1s", "alert.interval", "1h");
    world.start();
    startOther();
    world.flowfinity.answerFirst(Answer.status(429, "Retry-After", "2"));
    world.admin().post("/api/flows/lead", Mails.SAMPLE);
    eventually(() -> assertThat(other.get("/api/runs/1").body()).contains("answered 429"));
    IntStream.range(0, 40)
        .forEach(
            n ->
                (n % 2 == 0 ? other : world.admin())
                    .post("/api/flows/lead", n == 0 ? "{}" : Mails.SAMPLE));
    eventually(() -> assertThat(world.flowfinity.records()).hasSize(40));

    List<Instant> times = world.flowfinity.calls().stream().map(Receiver.Call::at).toList();
    assertThat(Duration.between(times.get(0), times.get(1)))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    FaultRun.assertRate(world.flowfinity, 10, Duration.ofSeconds(1));
    eventually(() -> assertThat(world.alerts()).hasSize(1));
  }

  @Test
  void inARollingChangeEachStepGoesToANodeThatHasItAndARenamingWaitsForAll() {
    String job = "durable:job?api=true";
    world.route("own.camel.yaml", OwnRoutes.route(job, "- setBody: {constant: old}"));
    world.start();
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(job, "- to: durable:added?delay=12s")
            + OwnRoutes.route("durable:added", "- setBody: {constant: new}"));
    startOther();

    List<Http.Got> runs =
        Stream.of(world.admin(), other, world.admin(), other)
            .map(node -> node.post("/api/flows/job", "{}"))
            .toList();

    assertThat(runs.stream().map(run -> other.outcome(run).body())).containsOnly("old", "new");
    assertThat(world.alerts()).isEmpty();
    world.route(
        "own.camel.yaml", OwnRoutes.route("durable:task?api=true&formerly=job", "- log: x"));
    assertThat(world.exitOf()).isOne();
    assertThat(world.log()).contains("another node still runs job");
  }
}
