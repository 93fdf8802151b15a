package waybill.operate.api;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import waybill.testing.Http;
import waybill.testing.Http.Got;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver.Answer;

/** One process serves all of these, so each test uses keys of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ApiServicesIT {
  private static final String KEY = "a-key-for-the-web-form";

  @AutoClose private final Packaged world = new Packaged();
  private final Http admin = world.admin();
  private final Http form = world.anonymous().with("Authorization", "Bearer " + KEY);

  @BeforeAll
  void start() {
    world.set(
        "api-keys.web-form.secret",
        KEY,
        "api-keys.web-form.flows",
        "lead",
        "provision.delay",
        "1h");
    world.start();
  }

  @BeforeEach
  void recover() {
    world.flowfinity.recover();
  }

  private static String path(Got accepted) {
    return "/api/runs/" + accepted.json().path("id").asLong();
  }

  @Test
  void answers202WithAnAbsoluteLocationUntilItHasFlowfinitysReply() {
    world.flowfinity.answer(call -> Answer.status(400));
    Got accepted = admin.post("/api/flows/lead", Mails.SAMPLE);
    Got polled = admin.get(accepted.header("Location"));
    assertThat(List.of(accepted, polled))
        .allSatisfy(
            got -> {
              assertThat(got.status()).isEqualTo(202);
              assertThat(got.header("Location")).startsWith(world.url() + "/api/");
              assertThat(got.header("Retry-After")).matches("\\d+");
            });

    world.flowfinity.recover();
    assertThat(admin.outcome(accepted).json().path("RecordID").asText()).matches("\\d+");
    assertThat(admin.get(path(accepted)).json().at("/attempts/0/calls/0/response/status").asInt())
        .isEqualTo(200);
    assertThat(admin.post(path(accepted) + "/cancel", "").status()).isEqualTo(409);
  }

  @Test
  void anIdempotencyKeyGivesOneRunPerCallerAndBody() {
    Http keyed = admin.with("Idempotency-Key", "same@example.org");
    List<String> locations =
        IntStream.range(0, 8)
            .parallel()
            .mapToObj(
                n ->
                    keyed.post(
                        "/api/flows/lead",
                        n % 2 == 0
                            ? "{\"First\":\"A\",\"Last\":\"B\"}"
                            : "{ \"Last\": \"B\", \"First\": \"A\" }"))
            .map(got -> got.header("Location"))
            .distinct()
            .toList();
    Got other = keyed.post("/api/flows/lead", "{\"First\":\"C\"}");
    world.mail.deliver(Mails.lead("same"));

    assertThat(locations).hasSize(1);
    assertThat(other.status() + " " + other.header("Content-Type"))
        .startsWith("422 application/problem+json");
    assertThat(
            form.with("Idempotency-Key", "same@example.org")
                .post("/api/flows/lead", "{\"First\":\"C\"}")
                .status())
        .isEqualTo(202);
    eventually(
        () ->
            assertThat(
                    world.flowfinity.records().keySet().stream()
                        .filter(key -> key.endsWith("same@example.org")))
                .hasSize(3));
  }

  @Test
  void aHeldRunStays202AndACancelledOneIsAProblem() {
    Got accepted = admin.post("/api/flows/lead", "{\"total\":1}");
    eventually(
        () ->
            assertThat(admin.get("/api/runs?state=held&flow=lead").json().findValues("id"))
                .contains(accepted.json().get("id")));
    assertThat(admin.get(accepted.header("Location")).status()).isEqualTo(202);

    admin.post(path(accepted) + "/retry", "");
    eventually(
        () ->
            assertThat(
                    admin.get(path(accepted)).json().path("attempts").findValuesAsText("outcome"))
                .containsExactly("held", "held"));
    admin.post(path(accepted) + "/cancel", "");
    Got outcome = admin.outcome(accepted);
    assertThat(outcome.status() + " " + outcome.header("Content-Type"))
        .startsWith("410 application/problem+json");
    assertThat(outcome.json().path("detail").asText()).isEqualTo("cancelled by admin");
  }

  @Test
  void aPausedFlowAcceptsWorkAndDoesItOnResume() {
    admin.post("/api/flows/lead/pause", "");
    Got accepted = admin.post("/api/flows/lead", "{\"Last\":\"paused\"}");
    eventually(
        () -> assertThat(admin.get(path(accepted)).json().at("/steps/0/dueAt").isNull()).isTrue());
    assertThat(admin.get(path(accepted)).json().path("attempts")).isEmpty();

    admin.post("/api/flows/lead/resume", "");
    assertThat(admin.outcome(accepted).status()).isEqualTo(200);
  }

  @Test
  void pagesFollowEachOtherWithoutGapsOrRepeats() {
    List<JsonNode> started =
        IntStream.range(0, 5)
            .mapToObj(n -> admin.post("/api/flows/provision", "").json().get("id"))
            .toList();
    List<JsonNode> listed = new ArrayList<>();
    for (String next = "/api/runs?flow=provision&state=pending&limit=2"; next != null; ) {
      JsonNode page = admin.get(next).json();
      page.findValues("id").forEach(id -> listed.add(0, id));
      next = page.get("next").textValue();
    }

    assertThat(listed).isEqualTo(started);
    assertThat(admin.get("/api/runs?state=stuck").status()).isEqualTo(400);
  }

  @Test
  void anApiKeyStartsItsFlowsAndReadsItsRunsAndNothingElse() {
    Got own =
        form.with("Content-Type", "application/x-www-form-urlencoded")
            .post("/api/flows/lead", "First=Zo%C3%AB+A&Last=%26");
    Got foreign = admin.post("/api/flows/lead", Mails.SAMPLE);

    assertThat(form.outcome(own).json().path("FirstName").asText()).isEqualTo("Zoë A");
    assertThat(form.get("/api/runs").json().findValuesAsText("caller")).containsOnly("web-form");
    assertThat(form.get(foreign.header("Location")).status()).isEqualTo(404);
    assertThat(form.get(path(foreign)).status()).isEqualTo(404);
    assertThat(
            Stream.of("/api/flows/provision", "/api/flows/lead/pause", path(own) + "/cancel")
                .map(path -> form.post(path, "").status()))
        .containsOnly(403);
  }

  @Test
  void badRequestsAreRefusedWithTheirCause() {
    assertThat(admin.post("/api/flows/lead", "{\"First\":").body())
        .contains("400", "cannot be read");
    assertThat(admin.post("/api/flows/lead", "[".repeat(100)).body())
        .contains("400", "nested more than 50");
    assertThat(admin.post("/api/flows/lead", "\"" + "x".repeat(1 << 20) + "\"").status())
        .isEqualTo(413);
    assertThat(admin.post("/api/flows/lead-post", "{}").status()).isEqualTo(404);
    assertThat(admin.post("/api/flows/provision-call", "{}").body())
        .contains("404", "off until its settings exist");
  }

  @Test
  void wrongCredentialsOddPathsAndOtherSitesFormsGetNothing() {
    assertThat(
            Stream.of(
                    world.anonymous().basic("admin", ""),
                    world.anonymous().with("X-API-Key", "x"),
                    admin.with("Origin", "https://other.example"))
                .map(caller -> caller.get("/api/runs").status()))
        .containsOnly(401);
    assertThat(
            Stream.of("/api;x/runs", "/api//runs", "/%61pi/runs", "/api/runs/")
                .map(path -> world.anonymous().get(path).status()))
        .isSubsetOf(401, 404);
  }
}
