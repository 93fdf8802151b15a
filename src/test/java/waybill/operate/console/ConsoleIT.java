package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import waybill.operate.auth.SignIn;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver.Answer;

/**
 * An operator at the console's runs. The tests share one Waybill, so each has senders and names of
 * its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleIT {
  private static final String SCRIPT =
      "<script>document.title='owned'</script><img src=x onerror=alert(1)>";

  @AutoClose private final Packaged world = new Packaged();
  private final Set<String> refused = ConcurrentHashMap.newKeySet();
  private Browser browser;

  @BeforeAll
  void start() {
    browser = world.own(new Browser());
    browser.zone("Asia/Kathmandu");
    world.set("retry.first-delay", "1h", "retry.max-delay", "1h");
    world.flowfinity.answer(
        call ->
            refused.stream().anyMatch(call.body()::contains)
                ? Answer.status(400, "x-error-message", "Company is too long")
                : world.flowfinity.normally(call));
    world.start();
  }

  private void open(String page) {
    browser.openAsAdmin(world.url() + "/console" + page);
  }

  private JsonNode run(String name) {
    return world.admin().get("/api/runs?flow=lead&key=" + Mails.id(name)).json().at("/runs/0");
  }

  /** Mails it, waits until it has ended or is stuck, and gives its page. */
  private String mail(String name, String body, String... headers) {
    world.mail.deliver(Mails.mail(name, body, headers));
    eventually(
        () ->
            assertThat(run(name).hasNonNull("cause") || run(name).hasNonNull("endedAt")).isTrue());
    return "/runs/" + run(name).path("id");
  }

  @Test
  void aLeadIsFoundByItsWordsAndItsPageTellsItsStory() throws IOException {
    String page =
        mail(
            "zoe",
            "<p>{'First':'Zoë', 'Last':'Müller', 'Company':'Nordlicht GmbH'}</p>",
            "From: fair@nordlicht.example",
            "Content-Type: text/html; charset=utf-8");
    String record =
        "record " + world.flowfinity.records().get(Mails.id("zoe")).path("RecordID").asText();
    String started =
        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")
            .format(
                Instant.parse(run("zoe").path("createdAt").asText())
                    .atZone(ZoneId.of("Asia/Kathmandu")));
    for (String words : List.of("run " + run("zoe").path("id"), "MÜLLER", "nordlicht")) {
      open("/runs");
      browser.type("q", words);
      browser.press("Filter");
      browser.awaitText(
          "1 run\n",
          "Zoë Müller, Nordlicht GmbH " + record,
          "from fair@nordlicht.example",
          started);
    }
    open("/runs?q=nordlicht&from=" + started.replace(' ', 'T'));
    browser.press("Zoë");
    browser.script("document.querySelectorAll('details').forEach(each => each.open = true)");
    browser.awaitText(
        "This run is done: " + record,
        "Output, handed to lead-post",
        "\"LastName\" : \"Müller\"",
        "Output, the result of the run");
    assertThat(browser.text()).doesNotContain("\uFFFD", Packaged.FLOWFINITY_PASSWORD);
    assertThat(
            browser.script(
                "return document.querySelectorAll('.drawing .done').length + location.pathname"))
        .isEqualTo("2/console" + page);
    browser.picture("run-done");
  }

  @Test
  void anAlertsLinkLeadsToACorrectionWhichNoRerunDropsUnasked() throws IOException {
    refused.addAll(List.of("Far Too Long", "Still Long"));
    String page = mail("refused", "Hello,\n\n{'First':'Ana', 'Company':'Far Too Long Ltd'}");
    eventually(
        () ->
            assertThat(world.alertText())
                .contains(
                    "Ana, Far Too Long Ltd, from sender@example.org\n    "
                        + world.url()
                        + "/console"
                        + page));
    open(page);
    browser.awaitText(
        "The step lead-post has failed: flowfinity answered 400: Company is too long",
        "is tried again at",
        "Retry now",
        "Hello,");
    browser.script("document.querySelector('details[id^=attempt]').open = true");
    browser.awaitText("POST " + world.flowfinity.url(), "Authorization: ***");
    browser.picture("run-failing");
    browser.type("json", "{'First':'Ana', 'Company':'Still");
    browser.press("Show the request");
    browser.awaitText("cut off");
    browser.type("json", browser.value("json") + " Long'}");
    browser.press("Show the request");
    browser.awaitText("Nothing is sent yet", "\"Company\":\"Still Long\"");
    browser.picture("correction");
    browser.press("Send the correction");
    browser.awaitText("Ana, Still Long", "admin corrected the JSON", "Run the stored input again");

    browser.press("Run the stored input again");
    browser.awaitText("the correction is dropped and the old values are sent");
    browser.picture("drop-correction");
    browser.press("Go back");
    assertThat(world.flowfinity.calls())
        .filteredOn(call -> call.body().contains("Far Too Long"))
        .hasSize(1);
    browser.type("json", "{'First':'Ana', 'Company':'Short'}");
    browser.press("Show the request");
    browser.press("Send the correction");
    browser.awaitText("This run is done");
    assertThat(world.flowfinity.records().get(Mails.id("refused")).path("Company").asText())
        .isEqualTo("Short");
  }

  @Test
  void aHeldRunOffersAllOfItsJsonAndKeepsWhatWasTypedWhenTheSessionEnds() throws IOException {
    String json = "{'Source': {'Page': 'fair'},\n\n'First': 'Ida', 'Last': 'Lund";
    open(mail("cut", json));
    browser.awaitText("is held: the JSON is cut off", "The same input would only be held again");
    assertThat(browser.text()).doesNotContain("Retry now");
    assertThat(browser.value("json")).isEqualTo(json);
    browser.picture("run-held");

    browser.type("json", json + "'");
    browser.forget(SignIn.COOKIE);
    browser.awaitText("Your session has ended");
    assertThat(browser.text()).doesNotContain("does not answer");
    browser.press("Sign in again");
    browser.picture("login");
    browser.type("password", Packaged.ADMIN_PASSWORD);
    browser.press("Sign in");
    browser.type("json", browser.value("json") + "}");
    browser.forget(SignIn.COOKIE);
    browser.press("Show the request");
    browser.type("password", Packaged.ADMIN_PASSWORD);
    browser.press("Sign in");
    browser.awaitText("What you had typed is back");
    browser.press("Show the request");
    browser.press("Send the correction");
    browser.awaitText("Ida Lund", "This run is done");
  }

  @Test
  void aBulkActionShowsItsRunsAndChangesExactlyThose() throws IOException {
    for (int n = 0; n < 15; n++) {
      world.mail.deliver(
          Mails.mail(
              "acme" + n, "No lead.", "From: " + (n < 10 ? "ann" : "joann") + "@acme.example"));
    }
    mail("acme-last", "No lead.", "From: jo.ann@acme.example");
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?state=held&q=acme.example").json().path("runs"))
                .hasSize(16));
    open("/runs");
    assertThat(browser.text()).doesNotContain("alert:");
    browser.picture("runs");
    browser.type("q", "ann@acme.example");
    browser.press("Cancel…");
    browser.awaitText("Cancel: 10 runs?", "10 held in lead");
    browser.picture("review");
    mail("acme-late", "No lead.", "From: ann@acme.example");
    browser.tick("Run " + run("acme3").path("id"));
    browser.press("Yes, cancel");
    browser.awaitText("Cancelled: 9 runs.");

    open("/runs?q=acme.example&state=held");
    browser.awaitText("8 runs\n");
    browser.tick("jo.ann@acme.example");
    browser.press("Cancel…");
    browser.press("Yes, cancel");
    assertThat(
            world
                .admin()
                .get("/api/runs?flow=lead&state=held&q=acme.example")
                .json()
                .findValuesAsText("key"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("3", "10", "11", "12", "13", "14", "-late")
                .map(end -> Mails.id("acme" + end))
                .toList());
    eventually(() -> assertThat(world.alertText()).contains("acme-late"));
    open("/runs?own=true");
    browser.awaitText("alert:");
  }

  @Test
  void aBulkRetryAndABulkRerunReachRunsBeyondThePage() throws IOException {
    refused.add("Locked");
    IntStream.range(0, 230)
        .forEach(
            n ->
                world.mail.deliver(
                    Mails.mail("locked" + n, "{'Last':'Locked'}", "From: many@bulk.example")));
    IntStream.range(0, 3)
        .forEach(
            n ->
                world.mail.deliver(
                    Mails.mail("german" + n, "{'Firma':'Kite'}", "From: many@bulk.example")));
    mail("locked-other", "{'Last':'Locked'}");
    eventually(
        () ->
            assertThat(
                    world
                        .admin()
                        .get("/api/runs?flow=lead&limit=999&q=many@bulk.example")
                        .json()
                        .findValues("cause"))
                .hasSize(233)
                .noneMatch(JsonNode::isNull));
    refused.remove("Locked");
    open("/runs?state=pending&q=MANY%40bulk.example");
    browser.press("Retry…");
    browser.awaitText("Retry: 230 runs?", "And 30 older runs");
    browser.press("Yes, retry");
    eventually(
        () ->
            assertThat(world.flowfinity.values("LastName"))
                .filteredOn("Locked"::equals)
                .hasSize(230));
    browser.press("Overview");
    browser.picture("overview");

    world.stop();
    browser.awaitText("Waybill does not answer");
    world.editRoute("lead.camel.yaml", "fields: First,", "fields: Firma, First,");
    world.start();
    open("/runs?q=many%40bulk.example");
    browser.press("Run again…");
    browser.awaitText("Run again: 3 runs?", "Left out: 230 runs");
    browser.press("Yes, run again");
    eventually(
        () ->
            assertThat(world.flowfinity.records())
                .containsKeys(Mails.id("german0"), Mails.id("german2"))
                .doesNotContainKey(Mails.id("locked-other")));
  }

  @Test
  void anErasureShowsItsRunsFirstAndAReloadErasesNothingMore() throws IOException {
    mail("berg", "{'First':'Johanna', 'Last':'Berg'}");
    mail("goldberg", "{'First':'Johanna', 'Last':'Goldberg'}");
    mail("am-berg", "{'First':'Tom', 'Company':'Hof am Berg'}");
    open("/activity");
    browser.press("Erase a person");
    browser.type("text", "Johanna Okonkwo");
    browser.press("Find their runs");
    assertThat(
            browser.script("return document.querySelector('.notice.bad:not([hidden])').innerText"))
        .asString()
        .contains("nothing to erase");
    browser.type("text", "berg");
    browser.press("Find their runs");
    browser.awaitText("Erase 2 runs?", "An erasure keeps each run's number");
    assertThat(browser.text()).doesNotContain("Goldberg");
    browser.picture("erasure");
    browser.tick("Hof am Berg");
    browser.press("Yes, erase");
    browser.awaitText("Erased: 1 run.");
    browser.reload();
    assertThat(Stream.of("berg", "goldberg", "am-berg").map(name -> run(name).hasNonNull("title")))
        .containsExactly(false, true, true);
    open("/activity");
    assertThat(browser.text()).containsOnlyOnce("erased a person's data from 1 run");
    browser.picture("activity");
  }

  @Test
  void aPausedRunSaysSoAndAllOfItsPageFollowsTheResume() throws IOException {
    world.admin().post("/api/flows/lead/pause", "");
    open(
        "/runs/"
            + world.admin().post("/api/flows/lead", "{\"Last\": \"Paused\"}").json().path("id"));
    browser.awaitText("A request to lead", "The flow lead is paused", "Resume the flow");
    browser.picture("run-paused");
    browser.script(
        "document.querySelector('details').open = true; document.querySelector('summary').focus()");
    world.admin().post("/api/flows/lead/resume", "");
    browser.awaitText("This run is done");
    assertThat(browser.text())
        .contains("lead-post done")
        .doesNotContain("waiting", "is paused", "Cancel");
    assertThat(browser.script("return document.activeElement.parentElement.open")).isEqualTo(true);
  }

  @Test
  void aRefusalGivesTheTrueReason() {
    String page = mail("twice", "No lead.");
    open(page);
    world.admin().post("/api" + page + "/cancel", "");
    browser.script(
        "const form = document.getElementById('rerun'); form.setAttribute('data-typed', '')");
    browser.press("Run the stored input again");
    browser.awaitText(
        "Nothing was changed, because it has ended as cancelled.",
        "This run was cancelled by admin.");
  }

  @Test
  void errorsArePagesWithAWayBack() throws IOException {
    Map.of(
            "/nowhere",
            "nothing at this address",
            "/runs/x",
            "nothing at this address",
            "/runs/999999999",
            "There is no run",
            "/logout",
            "does not take that kind",
            "/runs?state=odd",
            "must be one of")
        .forEach(
            (page, text) -> {
              open("/runs");
              open(page);
              browser.awaitText(text, "To the console");
            });
    open("/approvals/import");
    browser.type(
        "file", Files.write(world.folder.resolve("large.csv"), new byte[11 << 20]).toString());
    browser.press("Import");
    browser.awaitText("larger than 10 MB");
    browser.picture("problem");
    browser.press("Go back");
    browser.awaitText("A CSV or XLSX file");
  }

  @Test
  void aMailFullOfHtmlAndScriptStaysText() {
    String page =
        mail(
            "script",
            SCRIPT + "{'a':'</textarea>" + SCRIPT + "'}",
            "Subject: " + Mails.SUBJECT + SCRIPT);
    open("/runs?flow=lead&q=" + URLEncoder.encode(SCRIPT, UTF_8));
    assertThat(browser.value("q")).isEqualTo(SCRIPT);
    browser.press(Mails.SUBJECT + "<script>");
    browser.awaitText("Subject: " + Mails.SUBJECT + SCRIPT);
    assertThat(
            browser.script(
                "return document.querySelectorAll('main script, main img').length + document.title"))
        .asString()
        .startsWith("0Run ");
    Http.Got download = world.admin().get("/console" + page + "/input");
    assertThat(download.header("Content-Disposition") + download.header("Content-Type"))
        .matches("attachment; filename=run-\\d+.emlapplication/octet-stream");
    assertThat(download.body()).contains("Message-ID:", SCRIPT);
  }
}
