package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Services;

/**
 * A finance clerk at the console. The tests share one Waybill, so each has a currency and approvers
 * of its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ApprovalsConsoleIT {
  @AutoClose private final Packaged world = new Packaged();
  private Browser browser;

  @BeforeAll
  void start() {
    browser = world.own(new Browser());
    world.set(
        "vendor.url",
        world.own(new Receiver(Clock.systemUTC())).url(),
        "vendor.rate-limit",
        "1000/1s");
    Services.of(world, Clock.systemUTC(), Duration.ZERO);
    world.start();
  }

  private void open(String page) {
    browser.openAsAdmin(world.url() + "/console/approvals" + page);
  }

  private void typeRule(String currency, String approver) {
    int row = world.admin().get("/api/approval-rules").json().size();
    Map.of(
            "currency",
            currency,
            "upTo",
            "5000",
            "approver",
            approver + "@example.com",
            "escalateTo",
            "owner@example.com")
        .forEach((field, text) -> browser.type(field + row, text));
  }

  private void addRule(String currency, String approver) {
    open("/rules");
    typeRule(currency, approver);
    browser.press("Save the rules");
  }

  private void upload(String rows) throws IOException {
    open("/import");
    browser.type(
        "file",
        Files.writeString(world.folder.resolve("in.csv"), "Invoice;Vendor;Amount;Currency\n" + rows)
            .toString());
    browser.press("Import");
  }

  /** The links that the approver has got, once there are so many. */
  private List<String> links(String approver, int count) {
    Supplier<List<String>> links =
        () ->
            world.mail.sentTo(approver + "@example.com").stream()
                .filter(mail -> mail.subject().startsWith("Approval needed"))
                .map(mail -> mail.text().replaceFirst("(?s).*?(http\\S+).*", "$1"))
                .toList();
    eventually(() -> assertThat(links.get()).hasSize(count));
    return links.get();
  }

  @Test
  void anAbsentApproversRequestsAreHandedOverAndTheNewOneSeesThemAll() throws IOException {
    addRule("eur", "away");
    upload("R-1;Küte;12,50;EUR\nR-2;Küte;99;EUR\nR-3;Ink;7;EUR\n");
    browser.awaitText("Added: 3 requests.", "Invoice R-1 from Küte", "12.50 EUR", "3 open");
    List<String> old = links("away", 3);
    browser.press("Invoice R-1");
    browser.awaitText(
        "It waits for the decision of away@example.com, until", "Hand over from away@example.com");
    browser.picture("run-approval");

    open("/hand-over?from=away@example.com");
    browser.awaitText("Hand over 3 requests from away@example.com?");
    browser.tick("R-3");
    browser.type("to", "deputy@example.com");
    browser.type("reason", "On leave");
    browser.picture("hand-over");
    browser.press("Yes, hand over");
    browser.awaitText("Handed over to deputy@example.com: 2 requests.");
    assertThat(
            old.stream()
                .map(link -> world.anonymous().get(link).body())
                .filter(page -> page.contains("handed over to deputy@example.com")))
        .hasSize(2);

    browser.open(links("deputy", 2).get(0));
    assertThat(browser.text()).doesNotContain("other open requests");
    browser.press("Send me a code");
    browser.reload();
    browser.type("comment", "Agreed");
    browser.picture("approve");
    eventually(() -> assertThat(world.mail.sentTo("deputy@example.com")).hasSize(3));
    browser.type("code", "0");
    browser.press("Confirm code");
    browser.press("Send another code");
    assertThat(browser.value("comment")).isEqualTo("Agreed");
    eventually(() -> assertThat(world.mail.sentTo("deputy@example.com")).hasSize(4));
    browser.type(
        "code",
        world
            .mail
            .sentTo("deputy@example.com")
            .get(3)
            .text()
            .replaceFirst("(?s).*code is (\\d+).*", "$1"));
    browser.press("Confirm code");
    assertThat(browser.value("comment")).isEqualTo("Agreed");
    browser.script(
        "const approve = document.querySelector('[value=approve]'); approve.click(); approve.click()");
    browser.awaitText("Thank you.", "Your other open requests");
    browser.picture("approved");
    assertThat(world.admin().get("/api/runs?flow=approval-code").json().path("runs"))
        .as("codes")
        .hasSize(2);

    eventually(
        () ->
            assertThat(
                    world
                        .admin()
                        .get("/api/runs?flow=invoice-approval&state=done&q=deputy")
                        .json()
                        .path("runs"))
                .hasSize(1));
    browser.open(world.url() + "/console/runs?state=done&q=K%C3%BCte");
    browser.press("Invoice R-");
    browser.awaitText(
        "This run is done: approved by deputy@example.com",
        "“Agreed”",
        "admin handed a request over from away@example.com to deputy@example.com");

    findTheRequestsOfTheDeputy();
  }

  private void findTheRequestsOfTheDeputy() throws IOException {
    open("/invoices");
    browser.type("vendor", "kÜte");
    browser.type("approver", "Deputy@example.com");
    browser.press("Filter");
    browser.awaitText("2 invoices: 111.50 EUR");
    browser.picture("invoices");
    open("/audit?vendor=k%C3%BCte&approver=admin");
    browser.awaitText(
        "uploaded",
        "handed-over",
        "from away@example.com to deputy@example.com: On leave",
        "99.00 EUR");
    assertThat(browser.text()).doesNotContain("R-3", "Agreed");
    open("/audit");
    browser.picture("audit");
    assertThat(world.admin().get("/console/approvals/audit.csv?vendor=k%C3%BCte").body())
        .startsWith("\uFEFFid,")
        .contains("Küte")
        .doesNotContain("R-3");
  }

  @Test
  void rulesFromAnOlderTabConflictAndRequestsFollowTheRules() throws IOException {
    upload("C-1;Bau;10;CHF\n");
    browser.awaitText(
        "Held or stuck", "Invoice C-1 from Bau, 10.00 CHF", "no approval rule covers 10.00 CHF");
    browser.picture("approvals");
    addRule("CHF", "first");
    browser.awaitText("1 held invoice");
    links("first", 1);

    typeRule("NOK", "typed");
    String rules = world.admin().get("/api/approval-rules").body();
    world.admin().send("PUT", "/api/approval-rules", rules.replace("first@", "second@"));
    browser.press("Save the rules");
    browser.awaitText("someone else has changed them", "second@example.com");
    browser.picture("rules-conflict");
    assertThat(
            browser.script(
                "return [...document.querySelectorAll('input')].map(input => input.value).join()"))
        .asString()
        .contains("typed@example.com");
    browser.reload();
    assertThat(world.admin().get("/api/approval-rules").body())
        .contains("second@")
        .doesNotContain("first@", "typed@");
    links("second", 1);
    assertThat(world.anonymous().get(links("first", 1).get(0)).body())
        .contains("handed over to second@example.com");

    int row =
        world.admin().get("/api/approval-rules").json().findValuesAsText("currency").indexOf("CHF");
    open("/rules");
    browser.type("upTo" + row, "5");
    browser.press("Save the rules");
    browser.awaitText("Not saved yet", "To nobody: 1.", "Invoice C-1 from Bau");
    browser.picture("rules-preview");
    browser.press("Yes, save and move them");
    browser.awaitText("Left with nobody: 1 open request.");
    open("");
    browser.awaitText("nobody may decide this request");
    browser.picture("approvals-nobody");
    open("/audit?state=rules-changed");
    browser.awaitText("Removed: up to 5000.00 CHF by second@example.com", "Added: up to 5.00 CHF");
    open("/invoices?vendor=c-1");
    browser.awaitText("1 invoice: 10.00 CHF");
  }

  @Test
  void aMistypedOrCancelledInvoiceIsCorrectedAndAskedAgain() throws IOException {
    addRule("GBP", "pound");
    upload("G-1;Mill;10;GBT\nG-2;Mill;20;GBP\nG-2;Mill;1,250;GBP\n");
    browser.awaitText(
        "row 4: the amount '1,250' is ambiguous. Write 1250.00 if its separator marks thousands, or 1.25");
    browser.picture("import");
    upload("G-1;Mill;10;GBT\nG-2;Mill;20;GBP\n");
    browser.awaitText("no approval rule covers 10.00 GBT", "pound@example.com");
    upload("G-1;Mill;10;GBP\nG-2;Mill;20;GBP\n");
    browser.awaitText("Known already: 2.", "Ask again about these?", "10.00 GBT");
    browser.tick("G-1");
    browser.picture("import-again");
    browser.press("Ask the ticked ones again");
    browser.awaitText("Asked again: 1 invoice.");
    links("pound", 2);

    open("?approver=pound@example.com");
    browser.press("Invoice G-2");
    browser.press("Cancel…");
    browser.press("Yes, cancel");
    browser.press("Its status and audit");
    browser.awaitText("Correct and ask again");
    browser.type("amount", "21");
    browser.picture("invoice");
    browser.press("Correct and ask again");
    browser.awaitText("it was 20.00 GBP");
    links("pound", 3);
    assertThat(world.admin().get("/api/approvals/audit").json())
        .filteredOn(entry -> entry.path("invoice").asText().equals("G-2"))
        .extracting(entry -> entry.path("event").asText() + " " + entry.path("who").asText(""))
        .contains("uploaded admin", "cancelled admin", "asked-again admin");
  }

  @Test
  void eachFlowIsDrawnAndASagaIsShownOnItsOwn() throws IOException {
    browser.openAsAdmin(world.url() + "/console/flows");
    browser.awaitText(
        "mailbox:imap", "lead-post", "destination:flowfinity", "onboarding-guest-undo");
    browser.picture("flows");
    Http.Got accepted =
        world
            .admin()
            .post("/api/flows/onboarding", Services.signUp("zoe@example.org", "pm_declined"));
    world.admin().outcome(accepted);
    browser.open(world.url() + "/console/runs/" + accepted.json().path("id"));
    browser.awaitText(
        "Zoë O'Neil & Co, zoe@example.org",
        "This run has failed for good: the payment was declined");
    browser.picture("run-saga");
  }
}
