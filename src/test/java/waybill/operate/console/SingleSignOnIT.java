package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.IdentityProvider;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.Packaged;

@OneDatabase
class SingleSignOnIT {
  @AutoClose private final Packaged world = new Packaged();
  private final Browser browser = world.own(new Browser());

  @Test
  void anAlertsLinkLeadsThroughTheProviderToItsRunWhichAViewerSeesButCannotChange()
      throws NoSuchAlgorithmException, IOException {
    IdentityProvider provider = new IdentityProvider(world);
    world.mail.deliver(Mails.mail("held", "No lead."));
    world.start();
    eventually(() -> assertThat(world.alertText()).contains("/console/runs/"));
    String link = world.alertText().replaceFirst("(?s).*?(http\\S+).*", "$1");
    browser.open(link);
    browser.press("Use single sign-on");
    browser.awaitText("was denied or has failed");
    browser.picture("sso-denied");
    browser.press("Go back");
    browser.awaitText("Use single sign-on");
    provider.signIn("stranger@example.com");
    browser.open(link);
    browser.press("Use single sign-on");
    browser.awaitText("neither the role");

    provider.signIn("viewer@example.com", "viewer");
    browser.open(link);
    browser.press("Use single sign-on");
    browser.awaitText("viewer@example.com", "the mail has no JSON");
    for (String page :
        List.of(
            "/runs/1",
            "",
            "/runs",
            "/approvals",
            "/approvals/invoices",
            "/approvals/rules",
            "/approvals/audit",
            "/activity")) {
      browser.open(world.url() + "/console" + page);
      assertThat(
              browser.script(
                  "return [...document.querySelectorAll('button, .button')].map(each => each.innerText).join()"))
          .asString()
          .matches("Sign out(,Filter)?(,Download.*)?");
    }
    browser.open(world.url() + "/console/erasure");
    browser.awaitText("Your role does not allow this");
    browser.press("To the console");
    assertThat(
            Stream.of(
                    "flows/lead",
                    "flows/lead/run",
                    "review",
                    "runs/1",
                    "runs/1/correction",
                    "runs/1/calls/1-0",
                    "erasure",
                    "erasure/confirm",
                    "approvals/rules",
                    "approvals/hand-over",
                    "approvals/invoices/1",
                    "approvals/import/again")
                .map(this::post))
        .containsOnly(403L);

    browser.press("Sign out");
    provider.signIn("operator@example.com", "operator");
    browser.press("Use single sign-on");
    assertThat(post("flows/lead")).isEqualTo(200L);
  }

  private Object post(String page) {
    return browser.script(
        "const r = new XMLHttpRequest(); r.open('POST', '/console/"
            + page
            + "', false);"
            + " r.send(new URLSearchParams({paused: true, csrf: document.querySelector('[name=csrf]').value})); return r.status");
  }
}
