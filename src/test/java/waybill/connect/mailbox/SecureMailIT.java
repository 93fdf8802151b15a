package waybill.connect.mailbox;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.Certificates;
import waybill.testing.Link;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.World;

/** TLS and OAuth2, against a mail server that accepts only the newest token of each grant. */
class SecureMailIT {
  @AutoClose private final Packaged world = new Packaged();
  private final MailServer server = world.own(new MailServer(true));
  private final Link imap = world.own(new Link(server.imapPort()));
  private final Receiver provider = world.own(new Receiver(Clock.systemUTC()));
  private volatile String token = "first-token";

  @BeforeEach
  void useTls() {
    world.set(
        "imap.host",
        "localhost",
        "imap.port",
        imap.port(),
        "imap.security",
        "tls",
        "imap.stale-after",
        "2s");
    world.set("smtp.host", "localhost", "smtp.port", server.smtpPort(), "smtp.security", "tls");
    server.deliver(Mails.lead("secure"));
  }

  private void useOAuth(String... more) {
    world.unset("imap.password");
    for (String group : List.of("imap.", "smtp.")) {
      world.set(group + "username", "leads", group + "token-url", provider.url() + "/token");
      world.set(group + "client-id", "app", group + "client-secret", "client s&cret");
      for (int i = 0; i < more.length; i += 2) {
        world.set(group + more[i], more[i + 1]);
      }
    }
    server.setPassword(token);
    provider.answer(
        call ->
            "client s&cret".equals(call.form().get("client_secret"))
                ? Answer.json(
                    200, Map.of("access_token", token, "token_type", "Bearer", "expires_in", 3600))
                : Answer.json(401, Map.of("error", "invalid_client")));
  }

  private void readsAndSendsAcrossARenewal() {
    server.deliver(Mails.mail("broken1", "nothing"));
    world.start(Certificates.trust());
    eventually(() -> assertThat(server.sentTo(World.OPERATOR)).isNotEmpty());

    token = "second-token";
    server.setPassword(token);
    imap.leadTo(server.imapPort()); // the session ends with its token
    server.deliver(Mails.mail("broken2", "nothing"));

    eventually(
        () ->
            assertThat(server.sentTo(World.OPERATOR))
                .anyMatch(sent -> sent.text().contains("broken2@")));
    assertThat(world.flowfinity.records()).containsKey(Mails.id("secure"));
    assertThat(world.log())
        .contains("sign-in was refused")
        .doesNotContain("first-token", "second-token", "s&cret");
  }

  @Test
  void microsoft365SignsInByClientCredentials() {
    useOAuth();
    readsAndSendsAcrossARenewal();

    assertThat(provider.calls().get(0).form())
        .containsEntry("grant_type", "client_credentials")
        .containsEntry("scope", "https://outlook.office365.com/.default");
  }

  @Test
  void gmailSignsInByRefreshToken() {
    useOAuth("refresh-token", "long-lived");
    readsAndSendsAcrossARenewal();

    assertThat(provider.calls())
        .allSatisfy(
            call ->
                assertThat(call.form())
                    .containsEntry("grant_type", "refresh_token")
                    .containsEntry("refresh_token", "long-lived"));
  }

  @ParameterizedTest
  @CsvSource({"localhost, false, certification path", "127.0.0.1, true, 127.0.0.1"})
  void aCertificateThatIsUntrustedOrForAnotherNameIsRefused(
      String host, boolean trusted, String cause) {
    world.set("imap.host", host, "smtp.host", host);
    world.start(trusted ? Certificates.trust() : new String[0]);

    eventually(() -> assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(503));
    eventually(() -> assertThat(world.log()).containsPattern("did not take the mail: .*" + cause));
    assertThat(world.flowfinity.calls()).isEmpty();
    assertThat(server.sentTo(World.OPERATOR)).isEmpty();
  }

  @Test
  void starttlsIsRequiredNotOpportunistic() {
    world.set(
        "imap.port",
        world.imap.port(),
        "imap.security",
        "starttls",
        "smtp.port",
        world.smtp.port());
    world.unset("smtp.security");
    world.mail.deliver(Mails.lead("plain"));
    world.start();

    eventually(
        () ->
            assertThat(world.log())
                .contains(
                    "not offer STARTTLS. Set waybill.imap.security=tls",
                    "not offer STARTTLS. Set waybill.smtp.security=tls"));
    assertThat(world.flowfinity.calls()).isEmpty();
    assertThat(world.alerts()).isEmpty();
  }

  @Test
  void checkSpendsNoRefreshToken() {
    world.flowfinity.answer(call -> Answer.status(405));
    useOAuth("refresh-token", "long-lived");

    assertThat(world.exitOf(List.of(Certificates.trust()), "check")).as(world::log).isZero();
    assertThat(world.log()).contains("skip  IMAP server", "skip  SMTP server");
    assertThat(provider.calls()).isEmpty();
  }
}
