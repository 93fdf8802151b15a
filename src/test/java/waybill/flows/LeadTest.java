package waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.testing.Ci;
import waybill.testing.Flowfinity;
import waybill.testing.Http;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;
import waybill.testing.World;

class LeadTest {
  @AutoClose private final InProcess world = new InProcess();

  private void awaitRecord(String name) {
    eventually(() -> assertThat(world.flowfinity.records()).containsKey(Mails.id(name)));
  }

  @Test
  void theRequestHasTheCredentialsAndTheTimeOfArrivalInTheSitesZone() {
    world.set("flowfinity.time-zone", "+02:00");
    world.mail.deliver(
        "INBOX",
        Mails.mail("sample", Mails.SAMPLE).getBytes(UTF_8),
        Instant.parse("2026-03-02T23:30:05Z"));
    world.start();
    awaitRecord("sample");

    Call call = world.flowfinity.calls().get(0);
    assertThat(call.json().path("FirstContact").asText()).isEqualTo("2026-03-03T01:30:05.000");
    assertThat(call.target()).isEqualTo("/CaptureLead");
    assertThat(call.header("Authorization"))
        .isEqualTo(Http.basicHeader("integration", World.FLOWFINITY_PASSWORD));
  }

  @Test
  void aFieldAConstantAndAChoiceAreEachOneLineOfTheMapping() throws IOException {
    world.editRoute(
        "lead.camel.yaml",
        "\"Company\": .Company,",
        "\"Email\": .Email, \"Source\": \"Mail\", \"Status\": {\"Selection\": \"New\"},");
    world.mail.deliver(
        Mails.mail(
            "more", "{'First':'${env:HOME} {{waybill.imap.password}}', 'EMAIL':'j@example.org'}"));
    world.start();
    awaitRecord("more");

    assertThat(world.flowfinity.calls().get(0).body())
        .contains("\"FirstName\":\"${env:HOME} {{waybill.imap.password}}\"")
        .contains(
            "\"Email\":\"j@example.org\",\"Source\":\"Mail\",\"Status\":{\"Selection\":\"New\"}");
  }

  @Test
  void aLongOutageEndsInOneRecord() {
    int days = Ci.size(60, 1);
    world.flowfinity.answer(call -> Flowfinity.MAINTENANCE);
    world.start();
    world.mail.deliver(Mails.lead("patient"));
    eventually(() -> assertThat(world.flowfinity.calls()).isNotEmpty());

    for (int tenMinutes = 1; tenMinutes <= days * 24 * 6; tenMinutes++) {
      world.advance(Duration.ofMinutes(10));
      if (tenMinutes % (days * 50) == 0) {
        world.restart();
      }
    }
    world.flowfinity.recover();
    world.advance(Duration.ofMinutes(10));

    assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("patient"));
    assertThat(world.flowfinity.calls()).hasSizeGreaterThan(days * 24 * 6);
    assertThat(world.flowfinity.calls().stream().map(Call::body).distinct()).hasSize(1);
    assertThat(world.alerts()).hasSizeBetween(days, days + 10);
    assertThat(world.attempts(world.runs("lead").get(0).id()))
        .as("the history stays bounded")
        .hasSize(102);
  }

  @Test
  void onlyA200CountsAndNoRedirectIsFollowed() throws IOException {
    world.withoutRedelivery();
    world.flowfinity.answerFirst(
        Answer.HANG_UP,
        Answer.status(204),
        Answer.status(201),
        Answer.status(202),
        Answer.status(302, "Location", "/login"),
        Answer.status(400),
        Answer.status(401));
    world.start();
    long run = world.submit("lead", Mails.SAMPLE, "k");
    world.advanceUntil(run, "done", Duration.ofMinutes(10));

    assertThat(world.flowfinity.calls())
        .hasSize(8)
        .extracting(Call::target)
        .containsOnly("/CaptureLead");
    assertThat(world.attempts(run))
        .as("one attempt for each call, and one for the mapping")
        .hasSize(9);
  }

  @Test
  void aBlipIsAbsorbedInOneAttemptAndTellsNobody() {
    world.flowfinity.answerFirst(Answer.HANG_UP, Answer.status(502));
    world.start();
    long run = world.submit("lead", Mails.SAMPLE, "k");
    world.awaitState(run, "done");
    world.settle();

    assertThat(Json.parse(world.attempts(run).get(0).calls())).hasSize(3);
    assertThat(world.alerts()).isEmpty();
  }

  @Test
  void aServerThatNeverAnswersIsTimedOut() throws IOException {
    world.withoutRedelivery();
    world.set("flowfinity.response-timeout", "1s");
    CompletableFuture<Answer> late = new CompletableFuture<>();
    world.flowfinity.answer(call -> late.join());
    world.start();
    long run = world.submit("lead", Mails.SAMPLE, "k");

    eventually(
        () ->
            assertThat(world.run(run).cause())
                .isEqualTo("flowfinity did not answer: no reply within 1 s"));
    late.complete(Answer.HANG_UP);
  }

  @Test
  void refusedLeadsDelayNoOther() {
    world.flowfinity.answer(
        call ->
            Flowfinity.key(call).startsWith("bad")
                ? Answer.status(400)
                : world.flowfinity.normally(call));
    world.start();
    world.submitLeads("bad", 100);
    world.settle();

    world.awaitState(world.submit("lead", Mails.SAMPLE, "good"), "done");
    assertThat(world.flowfinity.calls()).hasSize(101);
  }

  @Test
  void theHistoryHasTheRealCallsWithoutSecrets() {
    world.set("flowfinity.url", world.flowfinity.url() + "/CaptureLead?sig=urlsecret&a=b%2Bc");
    world.flowfinity.answer(
        call ->
            new Answer(
                400,
                Map.of(
                    "x-error-message",
                    "bad " + call.header("Authorization"),
                    "Set-Cookie",
                    "s=cookiesecret"),
                Json.text(Json.of(World.FLOWFINITY_PASSWORD))));
    world.start();
    long run = world.submit("lead", Mails.SAMPLE, "k");
    world.settle();

    Call real = world.flowfinity.calls().get(0);
    JsonNode recorded = Json.parse(world.attempts(run).get(0).calls()).get(0);
    assertThat(real.target()).isEqualTo("/CaptureLead?sig=urlsecret&a=b%2Bc");
    assertThat(recorded.at("/request/body").asText()).isEqualTo(real.body());
    assertThat(recorded.at("/response/status").asInt()).isEqualTo(400);
    assertThat(world.alertText()).contains("k: flowfinity answered 400: bad Basic ***");
    assertThat(world.attempts(run) + world.alertText())
        .doesNotContain(
            "w0rd", "urlsecret", "cookiesecret", real.header("Authorization").substring(6));
  }

  @Test
  void aMailsHeadersSteerNothing() {
    Receiver elsewhere = world.own(new Receiver(world.clock));
    String[] headers = {
      "Cc: boss@example.net",
      "Reply-To: x@example.net",
      "CamelHttpUri: " + elsewhere.url(),
      "onbehalfof: admin",
      "X-Private: 1"
    };
    world.mail.deliver(Mails.mail("good", Mails.SAMPLE, headers));
    world.mail.deliver(Mails.mail("broken", "{oops", headers));
    world.start();
    awaitRecord("good");
    eventually(
        () -> assertThat(world.alertText()).contains("broken@example.org: the mail has no JSON"));

    assertThat(world.flowfinity.calls())
        .singleElement()
        .satisfies(
            call -> {
              assertThat(call.headers().get("onbehalfof")).containsExactly("msflow");
              assertThat(call.header("X-Private")).isNull();
            });
    assertThat(elsewhere.calls()).isEmpty();
    assertThat(world.mail.recipients()).containsExactly(World.OPERATOR);
  }

  @Test
  void aBatchIsHeldUntilTheUniversalEndpointIsSet() {
    world.start();
    long run = world.submit("lead-batch", "[{'First':'A'}]", "batch");
    world.awaitState(run, "held");

    assertThat(world.run(run).cause()).isEqualTo("waybill.flowfinity.universal-url is not set");
  }
}
