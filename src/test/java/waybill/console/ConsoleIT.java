package waybill.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.IdentityProvider;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Services;

class ConsoleIT {
  private static final String SCRIPT =
      "<script>document.title='owned'</script><img src=x onerror=alert(1)>";

  @AutoClose private final Packaged world = new Packaged();
  private final Browser browser = world.own(new Browser());

  private void signInAt(String url) {
    browser.open(url);
    browser.type("password", Packaged.ADMIN_PASSWORD);
    browser.press("Sign in");
  }

  @Test
  void anAlertsLinkLeadsToACorrectedAndDeliveredLead() throws IOException {
    world.set("retry.first-delay", "1h", "retry.max-delay", "1h");
    world.flowfinity.answer(
        call ->
            call.body().contains("Far Too Long")
                ? Answer.status(400, "x-error-message", "Company is too long")
                : world.flowfinity.normally(call));
    world.mail.deliver(
        Mails.mail("refused", "Hello,\n\n{'First':'Ana', 'Company':'Far Too Long Ltd'}"));
    world.start();
    eventually(() -> assertThat(world.alertText()).contains("/console/runs/"));

    signInAt(world.alertText().replaceFirst("(?s).*?(http\\S+).*", "$1"));
    browser.awaitText("flowfinity answered 400: Company is too long", "next due", "Hello,");
    assertThat(browser.script("return document.querySelector('textarea').value"))
        .isEqualTo("{'First':'Ana', 'Company':'Far Too Long Ltd'}");
    browser.script("document.querySelector('details').open = true");
    browser.awaitText("POST " + world.flowfinity.url(), "Authorization: ***");
    browser.screen(1200, 1300, false);
    browser.picture("run");
    browser.type("json", "{'First':'Ana', 'Company':'Short");
    browser.press("Send the correction");
    browser.awaitText("cut off");
    browser.type("json", "{'First':'Ana', 'Company':'Short'}");
    browser.press("Send the correction");

    browser.awaitText("Ended", "admin corrected the JSON");
    assertThat(world.flowfinity.records().get(Mails.id("refused")).path("Company").asText())
        .isEqualTo("Short");
  }

  @Test
  void aBulkRetryAndABulkRerunReachEveryMatchAndNoOther() throws IOException {
    world.set("retry.first-delay", "1h", "retry.max-delay", "1h");
    world.flowfinity.answer(call -> Answer.status(400, "x-error-message", "The app is locked"));
    IntStream.range(0, 230).forEach(n -> world.mail.deliver(Mails.lead("lead" + n)));
    world.mail.deliver(Mails.mail("other", Mails.SAMPLE, "From: partner@example.net"));
    IntStream.range(0, 3)
        .forEach(n -> world.mail.deliver(Mails.mail("german" + n, "{'Firma':'Kite'}")));
    world.start();
    eventually(
        () ->
            assertThat(
                    world.admin().get("/api/runs?flow=lead&limit=999").json().findValues("cause"))
                .hasSize(234)
                .noneMatch(JsonNode::isNull));
    world.flowfinity.recover();

    signInAt(world.url() + "/console/runs?flow=lead&state=pending&q=SENDER%40example.org");
    browser.picture("runs");
    browser.press("Retry all");
    browser.awaitText("230 runs were changed");
    eventually(
        () ->
            assertThat(world.flowfinity.records())
                .hasSize(230)
                .doesNotContainKey(Mails.id("other")));
    browser.press("Overview");
    browser.screen(1200, 560, false);
    browser.picture("overview");
    browser.screen(375, 700, true);
    browser.picture("overview-phone-dark");

    world.stop();
    world.editRoute("lead.camel.yaml", "fields: First,", "fields: Firma, First,");
    world.start();
    browser.open(world.url() + "/console/runs?state=held");
    browser.picture("runs-phone-dark");
    browser.script("window.confirm = () => true");
    browser.press("Run all again");
    eventually(
        () -> assertThat(world.flowfinity.records()).hasSize(233).containsKey(Mails.id("german0")));
  }

  @Test
  void aMailFullOfHtmlAndScriptStaysText() {
    world.mail.deliver(
        Mails.mail(
            "x\"'" + SCRIPT.replaceAll("[<>]", ""),
            SCRIPT + "{'a':'</textarea>" + SCRIPT + "'}",
            "Subject: " + Mails.SUBJECT + SCRIPT));
    world.start();
    eventually(() -> assertThat(world.alerts()).isNotEmpty());

    signInAt(world.url() + "/console/runs?flow=lead&q=" + URLEncoder.encode(SCRIPT, UTF_8));
    assertThat(browser.script("return document.querySelector('[name=q]').value")).isEqualTo(SCRIPT);
    browser.press("x\"");
    browser.awaitText("Subject: " + Mails.SUBJECT + SCRIPT);
    assertThat(
            browser.script(
                "return document.querySelectorAll('main script, main img').length + document.title"))
        .asString()
        .startsWith("0Run ");
    Http.Got download = world.admin().get("/console/runs/1/input");
    assertThat(download.header("Content-Disposition") + download.header("Content-Type"))
        .isEqualTo("attachment; filename=run-1.emlapplication/octet-stream");
    assertThat(download.body()).contains("Message-ID:", SCRIPT);
  }

  @Test
  void rulesAndAnImportBecomeOpenRequestsAndEachFlowIsDrawn() throws IOException {
    world.set("vendor.url", world.own(new Receiver(Clock.systemUTC())).url());
    Services.of(world, Clock.systemUTC(), Duration.ZERO);
    world.start();
    signInAt(world.url() + "/console/approvals");
    Map.of(
            "currency0",
            "eur",
            "upTo0",
            "5000",
            "approver0",
            "a@example.com",
            "escalateTo0",
            "o@example.com")
        .forEach(browser::type);
    browser.press("Save the rules");
    browser.type(
        "file",
        Files.writeString(
                world.folder.resolve("in.csv"),
                "Invoice;Vendor;Amount;Currency\nR-1;Küte;12,50;EUR\nR-2;Küte;9999;EUR\n")
            .toString());
    browser.press("Import");
    browser.awaitText("Added 2 requests", "2 of 2 requests", "1 held");
    eventually(
        () ->
            assertThat(world.mail.sentTo("a@example.com"))
                .anyMatch(ask -> ask.subject().contains("R-1")));
    browser.press("Approvals");
    browser.awaitText("Invoice R-1 from Küte", "rules-changed");
    browser.screen(1200, 1100, false);
    browser.picture("approvals");

    browser.press("Flows");
    browser.awaitText(
        "mailbox:imap", "lead-post", "destination:flowfinity", "onboarding-guest-undo");
    browser.screen(1200, 3000, true);
    browser.picture("flows");
    browser.press("Overview");
    browser.press("Pause");
    browser.press("Activity");
    browser.awaitText("paused the flow", "imported 2 invoice requests");
  }

  @Test
  void aViewerByOidcSeesButCannotChangeAndAStrangerGetsNothing() throws NoSuchAlgorithmException {
    IdentityProvider provider = new IdentityProvider(world);
    world.start();
    provider.signIn("stranger@example.com");
    browser.open(world.url());
    browser.press("Use single sign-on");
    browser.awaitText("neither the role");

    provider.signIn("viewer@example.com", "viewer");
    browser.open(world.url());
    browser.press("Use single sign-on");
    browser.awaitText("viewer@example.com", "Destinations");
    assertThat(browser.text()).doesNotContain("Pause");
    String post =
        "const r = new XMLHttpRequest(); r.open('POST', '/console/flows/lead', false);"
            + " r.send(new URLSearchParams({paused: true, csrf: document.querySelector('[name=csrf]').value})); return r.status";
    assertThat(browser.script(post)).isEqualTo(403L);
    browser.press("Sign out");

    provider.signIn("operator@example.com", "operator");
    browser.press("Use single sign-on");
    assertThat(browser.script(post)).isEqualTo(200L);
  }
}
