package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;

class JobPollingTest {
  @AutoClose private final InProcess world = new InProcess();

  private static Answer accepted(String location) {
    return Answer.status(202, "Location", location, "Retry-After", "5");
  }

  private long submit(Answer... answers) {
    world.flowfinity.answerFirst(answers);
    world.start();
    return world.submit("lead", Mails.SAMPLE, "k");
  }

  private List<String> calls() {
    return world.flowfinity.calls().stream()
        .map(call -> call.method() + " " + call.target())
        .toList();
  }

  @Test
  void followsChangingLocationsThroughAnEarly404AFailureAndARestart() throws IOException {
    world.withoutRedelivery();
    long run =
        submit(
            accepted("jobs/1?a=%2B"),
            Answer.status(404),
            accepted("2"),
            Answer.status(500),
            Answer.status(303, "Location", "/out"),
            Answer.json(200, "{\"ok\":1}"));
    world.advance(Duration.ofSeconds(4));
    assertThat(calls()).hasSize(1);
    world.restart();
    world.advanceUntil(run, "done", Duration.ofSeconds(1));

    assertThat(calls())
        .containsExactly(
            "POST /CaptureLead",
            "GET /jobs/1?a=%2B",
            "GET /jobs/1?a=%2B",
            "GET /jobs/2",
            "GET /jobs/2",
            "GET /out");
    assertThat(world.flowfinity.calls()).allMatch(call -> call.header("Authorization") != null);
    assertThat(world.result(run)).isEqualTo("{\"ok\":1}");
  }

  @Test
  void pollsCountAgainstTheRateLimit() {
    world.set("flowfinity.rate-limit", "1/1m");
    submit(accepted("/job"), Answer.status(200));
    world.advance(Duration.ofSeconds(59));

    assertThat(calls()).hasSize(1);
  }

  @Test
  void anotherOriginIsHeldUntilConfiguredAndNeverGetsCredentials() {
    Receiver elsewhere = world.own(new Receiver(world.clock));
    long run = submit(accepted(elsewhere.url() + "/job"));
    world.advanceUntil(run, "held", Duration.ofSeconds(5));
    assertThat(world.alertText()).contains("another origin, " + elsewhere.url());
    assertThat(elsewhere.calls()).isEmpty();

    world.set("flowfinity.poll-origins", elsewhere.url());
    world.restart();
    world.retry(run);
    world.awaitState(run, "done");
    assertThat(calls()).hasSize(1);
    assertThat(elsewhere.calls())
        .extracting(Call::headers)
        .singleElement()
        .satisfies(
            headers -> assertThat(headers).doesNotContainKeys("Authorization", "Onbehalfof"));
  }

  @Test
  void aFailedJobIsReportedAndARetrySubmitsItAnew() {
    long run = submit(accepted("/job"), Answer.json(422, "{\"detail\":\"no licence\"}"));
    world.advanceUntil(run, "held", Duration.ofSeconds(5));
    assertThat(world.alertText())
        .contains("k: the job failed: flowfinity answered 422: no licence");

    world.retry(run);
    world.awaitState(run, "done");
    assertThat(calls()).containsExactly("POST /CaptureLead", "GET /job", "POST /CaptureLead");
  }

  @Test
  void aLate404IsAFailure() {
    long run = submit(accepted("/job"), Answer.status(404));
    world.advance(Duration.ofMinutes(1));

    assertThat(world.run(run).cause()).isEqualTo("the job failed: flowfinity answered 404");
  }

  @Test
  void anOverdueJobIsReportedAndARetryPollsOn() {
    world.set("flowfinity.job-deadline", "1h");
    long run = submit(accepted("/job"), accepted("/job"), accepted("/job"), Answer.status(200));
    world.advance(Duration.ofHours(2));
    assertThat(world.alertText()).contains("has not finished the job");

    world.retry(run);
    world.advanceUntil(run, "done", Duration.ofSeconds(5));
    assertThat(calls()).containsOnlyOnce("POST /CaptureLead");
  }

  private static Answer status(String status) {
    return Answer.json(200, Map.of("status", status));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Location", "Content-Location", "Operation-Location", "Azure-AsyncOperation"})
  void aMonitorThatAnswers200IsPolledUntilItsStatusEnds(String header) {
    long run =
        submit(
            Answer.status(202, header, "/job"),
            status("NotStarted"),
            status("in_progress"),
            status("Failed"));
    world.advanceUntil(run, "held", Duration.ofSeconds(1));

    assertThat(calls()).containsExactly("POST /CaptureLead", "GET /job", "GET /job", "GET /job");
    assertThat(world.run(run).cause()).contains("the job failed");
  }

  @Test
  void theResultBesideAMonitorIsFetchedLastAndItsStatusIsItsOwn() {
    long run =
        submit(
            Answer.status(202, "Operation-Location", "/job", "Location", "/machine"),
            status("Provisioning"),
            status("Succeeded"),
            status("running"));
    world.advance(Duration.ofSeconds(1));
    world.restart();
    world.advanceUntil(run, "done", Duration.ofSeconds(1));

    assertThat(calls())
        .containsExactly("POST /CaptureLead", "GET /job", "GET /job", "GET /machine");
    assertThat(world.result(run)).contains("running");
  }

  @Test
  void aGzippedReplyIsUnpacked() {
    long run =
        submit(
            new Answer(
                200,
                Map.of("Content-Encoding", "gzip", "Content-Type", "application/json"),
                "{\"ok\":1}"));
    world.awaitState(run, "done");

    assertThat(world.result(run)).isEqualTo("{\"ok\":1}");
  }

  @Test
  void theLimitOfAReplyCountsItsUnpackedSize() {
    long run = submit(new Answer(200, Map.of("Content-Encoding", "gzip"), " ".repeat(26 << 20)));
    world.awaitState(run, "held");

    assertThat(world.run(run).cause()).contains("larger than 25 MB");
  }
}
