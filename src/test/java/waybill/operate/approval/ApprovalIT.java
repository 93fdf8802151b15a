package waybill.operate.approval;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.Http.Got;
import waybill.testing.IdentityProvider;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

class ApprovalIT {
  private static final String APPROVER = "approver@example.com";
  private static final String INVOICE =
      "{\"invoice\": \"<b>7</b>\", \"vendor\": \"Kite\", \"amount\": 1234.5, \"currency\": \"EUR\"}";

  @AutoClose private final Packaged world = new Packaged();
  private final Http form =
      world.anonymous().with("Content-Type", "application/x-www-form-urlencoded");
  private Got accepted;

  /** Starts a request, and gives the first link in its mail. */
  private String ask() {
    world.set("vendor.url", world.own(new Receiver(Clock.systemUTC())).url());
    world.start();
    world
        .admin()
        .send(
            "PUT",
            "/api/approval-rules",
            "[{'currency':'EUR','upTo':1234.50,'approver':'"
                + APPROVER
                + "','escalateTo':'o@example.com'}]");
    accepted =
        world.admin().with("Idempotency-Key", "k").post("/api/flows/invoice-approval", INVOICE);
    return mailed("http\\S+", 1);
  }

  private String mailed(String pattern, int nth) {
    Supplier<List<String>> found =
        () ->
            world.mail.sentTo(APPROVER).stream()
                .flatMap(mail -> Pattern.compile(pattern).matcher(mail.text()).results().limit(1))
                .map(MatchResult::group)
                .toList();
    eventually(() -> assertThat(found.get()).hasSizeGreaterThanOrEqualTo(nth));
    return found.get().get(nth - 1);
  }

  private String code(int nth) {
    return mailed("(?<=code is )\\d{6}", nth);
  }

  private static String cookies(Got reply) {
    return reply.headers().allValues("Set-Cookie").stream()
        .map(cookie -> cookie.split(";")[0])
        .collect(joining("; "));
  }

  private JsonNode lastEntry() {
    JsonNode audit = world.admin().get("/api/approvals/audit").json();
    return audit.get(audit.size() - 1);
  }

  @Test
  void anApproverApprovesFromTheMailOnAPhoneAndIsRemembered() throws IOException {
    Browser browser = world.own(new Browser());
    browser.screen(375, 700, false);
    browser.open(ask());
    browser.awaitText("Invoice <b>7</b> from Kite", "1234.50 EUR");
    browser.press("Send me a code");
    browser.picture("approval");
    browser.screen(375, 700, false);
    browser.type("code", code(1));
    browser.type("comment", "=fine");
    browser.press("Approve");
    browser.awaitText("was approved by " + APPROVER);

    assertThat(world.admin().outcome(accepted).json().path("decision").asText())
        .isEqualTo("approved");
    assertThat(lastEntry().toString())
        .contains("\"approved\"", APPROVER, "code mailed", "=fine", "1234.5");
    assertThat(world.admin().with("Accept", "text/csv").get("/api/approvals/audit").body())
        .startsWith("id,at,event")
        .contains("'=fine");
    world.admin().post("/api/flows/invoice-approval", INVOICE.replace("7", "8"));
    browser.open(mailed("http\\S+", 2));
    browser.press("Reject");
    browser.awaitText("was rejected");
  }

  @Test
  void theLinkAloneDecidesNothingAndACodeHasFewTries() {
    String link = ask();
    assertThat(form.get(link + "?action=approve").status()).isEqualTo(200);
    assertThat(form.post(link, "action=approve").status()).isEqualTo(403);
    assertThat(form.get(link + "x").status()).isEqualTo(404);

    form.post(link, "action=send-code");
    String code = code(1);
    IntStream.range(0, 5).forEach(n -> form.post(link, "action=approve&code=x" + n));
    assertThat(form.post(link, "action=approve&code=" + code).status()).isEqualTo(403);
    assertThat(IntStream.range(0, 5).map(n -> form.post(link, "action=send-code").status()))
        .containsExactly(303, 303, 303, 303, 429);
    assertThat(world.admin().get(accepted.header("Location")).status()).isEqualTo(202);
    String history =
        world.admin().get("/api/runs").json().findValues("id").stream()
            .map(
                id ->
                    world.admin().get("/api/runs/" + id).body()
                        + world.admin().get("/api/runs/" + id + "/result").body())
            .collect(joining());
    assertThat(history + world.log())
        .doesNotContain(link.substring(link.lastIndexOf('/') + 1), "code is");
  }

  @Test
  void theFirstDecisionWinsARaceAndTheOthersAreToldOfIt() {
    String link = ask();
    IntStream.range(0, 2).forEach(tap -> form.post(link, "action=send-code&seen=null"));
    assertThat(world.admin().get("/api/runs?flow=approval-code").json().path("runs"))
        .as("codes after a double tap")
        .hasSize(1);
    Http known = form.with("Cookie", cookies(form.post(link, "code=" + code(1))));
    assertThat(known.with("Origin", "https://other.example").post(link, "action=approve").status())
        .isEqualTo(403);

    List<Got> visits =
        IntStream.range(0, 8)
            .parallel()
            .mapToObj(n -> known.post(link, "action=" + (n % 2 == 0 ? "approve" : "reject")))
            .toList();
    String decision = world.admin().outcome(accepted).json().path("decision").asText();

    assertThat(visits).extracting(Got::status).containsOnly(303);
    for (int n = 0; n < visits.size(); n++) {
      assertThat(form.with("Cookie", cookies(visits.get(n))).get(link).body())
          .contains(
              "<strong>" + decision + "</strong> by " + APPROVER,
              (n % 2 == 0) == decision.equals("approved") ? "Thank you" : "Nothing was changed");
    }
    assertThat(world.admin().get("/api/approvals/audit").json().findValuesAsText("event"))
        .containsExactly("rules-changed", "received", "asked", decision);
  }

  @Test
  void theSameInvoiceIsOneRequestAndAnotherAmountIsRefusedByName() {
    ask();
    Got again =
        world.admin().post("/api/flows/invoice-approval", INVOICE.replace("1234.5", "\"1234.50\""));
    Got other = world.admin().post("/api/flows/invoice-approval", INVOICE.replace("1234.5", "99"));

    assertThat(again.header("Location")).isEqualTo(accepted.header("Location"));
    assertThat(other.body()).contains("422", "invoice <b>7</b> of Kite is already there");
    assertThat(
            world
                .admin()
                .with("Idempotency-Key", "k")
                .post("/api/flows/invoice-approval", INVOICE.replace("7", "9"))
                .status())
        .isEqualTo(422);
    assertThat(
            world
                .admin()
                .send("PUT", "/api/approval-rules", "[{'currency':'EUR','upTo':1}]")
                .body())
        .contains("rule 1: approver is not");
  }

  @Test
  void withOidcOnlyTheApproverWhoSignsInCanDecide() throws NoSuchAlgorithmException {
    Browser browser = world.own(new Browser());
    IdentityProvider provider = new IdentityProvider(world);
    String link = ask();
    assertThat(form.post(link, "action=send-code").status()).isEqualTo(403);

    provider.signIn("forwarded-to@example.com");
    browser.open(link);
    browser.press("Sign in");
    browser.awaitText("not for forwarded-to@example.com");

    provider.signIn("Approver@example.com");
    browser.open(link);
    browser.press("Sign in");
    browser.press("Approve");
    world.admin().outcome(accepted);
    assertThat(lastEntry().path("proof").asText()).startsWith("OIDC sign-in at " + provider.url());
  }
}
