package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Sheets;

/** Pages whose advice, ticks and lists must mean what they seem to. */
@OneDatabase
class PlainAdviceIT {
  @AutoClose private final Packaged world = new Packaged();
  private final Browser browser = world.own(new Browser());

  private String deliver(String name, String mail, String state) {
    world.mail.deliver(mail);
    String query = "/api/runs?state=" + state + "&key=" + Mails.id(name);
    eventually(() -> assertThat(world.admin().get(query).json().path("runs")).isNotEmpty());
    return world.admin().get(query).json().at("/runs/0/id").asText();
  }

  private void open(String page) {
    browser.openAsAdmin(world.url() + "/console" + page);
  }

  @Test
  void aRunThatWasUntickedIsSparedAfterGoingBackToAChangedList() {
    world.start();
    Stream.of("ann", "bob", "cleo")
        .forEach(
            name ->
                deliver(
                    name, Mails.mail(name, "No lead.", "From: " + name + "@example.org"), "held"));
    open("/review?action=CANCEL&state=held");
    browser.tick("bob@example.org");
    browser.press(Mails.SUBJECT + ", from cleo@example.org");
    assertThat(browser.value("json")).contains("\"First\":\"\"", "\"Company\":\"\"");
    deliver("dirk", Mails.mail("dirk", "No lead.", "From: dirk@example.org"), "held");
    browser.script("history.back()");
    browser.awaitText("Untick any");
    browser.press("Yes, cancel");
    assertThat(world.admin().get("/api/runs?state=cancelled").json().findValuesAsText("key"))
        .containsExactly(Mails.id("cleo"), Mails.id("ann"));

    open("/runs?sender=Bob@example.org");
    browser.awaitText("1 run\n", "from bob@example.org");
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?flow=alert&state=done").json().path("runs"))
                .isNotEmpty());
    String alert =
        world.admin().get("/api/runs?flow=alert&state=done").json().at("/runs/0/id").asText();
    assertThat(world.admin().get("/api/runs/" + alert + "/result").header("Content-Type"))
        .startsWith("text/plain");
  }

  @Test
  void aPausedSchedulePromisesNoTickAndItsRunsAreNamedByTheirTime() {
    world.route("tidy.camel.yaml", OwnRoutes.route("durable:tidy?every=1d", "- log: tidy"));
    world.start();
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?flow=tidy&state=done").json().path("runs"))
                .isNotEmpty());
    world.admin().post("/api/flows/tidy/pause", "");
    open("");
    browser.awaitText("No tick starts a run until the flow is resumed.");
    open("/runs?flow=tidy");
    assertThat(browser.text()).containsPattern("tidy of [\\d-]+ [\\d:]+ UTC");
  }

  @Test
  void aHeldSheetGetsAdviceThatWorksAndItsErasureShowsWhatMatched() throws IOException {
    world.set("lead.sheet-subject", "Fair");
    world.start();
    String sheet =
        deliver(
            "hers",
            Sheets.mail(
                "hers",
                "Fair",
                "",
                "a.csv",
                "Who;Firm\nJohanna Bergström;Nord AB\n".getBytes(UTF_8)),
            "held");
    deliver("scan", Sheets.mail("scan", "Fair", "", "a.pdf", "%PDF-1.4".getBytes(UTF_8)), "held");
    open("/runs/" + sheet);
    browser.awaitText("A file cannot be corrected here");
    assertThat(browser.text()).doesNotContain("Correct the JSON");
    browser.picture("run-sheet");
    browser.press("Cancel…");
    browser.press("Yes, cancel");
    browser.awaitText("This run was cancelled");

    open("/erasure");
    browser.type("text", "Johanna Bergström");
    browser.press("Find their runs");
    browser.awaitText(
        "Found: Johanna Bergström;Nord AB", "Could not be read whole: 1 run", "The Activity list");
    browser.picture("erasure-rows");
    browser.press("Yes, erase");
    browser.awaitText("Erased: ");
    assertThat(world.admin().get("/console/runs/" + sheet + "/input").status()).isEqualTo(404);
  }
}
