package waybill.connect.account;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.settings.Settings;
import waybill.testing.Certificates;
import waybill.testing.InProcess;
import waybill.testing.Link;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Tunnel;
import waybill.testing.World;

@OneDatabase
class NetworkSettingsTest {
  @AutoClose private final OwnRoutes own = OwnRoutes.besideShippedFlows();
  private final InProcess world = own.world;

  @Test
  void oneProxyAndOneAuthorityCoverMailTokensDestinationsAndTheHeartbeat() throws Exception {
    Tunnel proxy = world.own(new Tunnel());
    MailServer server = world.own(new MailServer(true));
    Receiver login = world.own(new Receiver(world.clock));
    login.answer(call -> Answer.json(200, Map.of("access_token", "good-token")));
    server.setPassword("good-token");
    world.set(
        "network.proxy-url", proxy.url(), "network.ca-file", Certificates.pemIn(world.folder));
    world.unset("imap.password");
    world.set("imap.port", server.imapPort(), "smtp.port", server.smtpPort());
    for (String group : List.of("imap", "smtp")) {
      world.set(
          group + ".host",
          group + ".test",
          group + ".security",
          "tls",
          group + ".username",
          "leads");
      world.set(
          group + ".token-url",
          Link.secured(world, login, "login.test"),
          group + ".client-id",
          "app",
          group + ".client-secret",
          "secret");
    }
    world.set("flowfinity.url", Link.secured(world, world.flowfinity, "crm.test") + "/CaptureLead");
    world.set("flowfinity.username", "waybill", "flowfinity.password", World.FLOWFINITY_PASSWORD);
    world.set("heartbeat.url", Link.secured(world, own.crm, "crm.test") + "/ping");
    server.deliver(Mails.mail("broken", "nothing"));
    server.deliver(Mails.lead("far"));
    world.start();

    eventually(
        () -> {
          world.advance(Duration.ofSeconds(1));
          assertThat(world.flowfinity.records()).containsKey(Mails.id("far"));
          assertThat(server.sentTo(World.OPERATOR)).isNotEmpty();
          assertThat(own.crm.calls()).isNotEmpty();
        });
    assertThat(proxy.targets())
        .containsExactlyInAnyOrder("imap.test", "smtp.test", "login.test", "crm.test");
  }

  @Test
  void aProxysRefusalIsNotTheServicesAnswer() throws IOException {
    world.set(
        "network.proxy-url", world.own(new Tunnel()).url(), "crm.url", "https://blocked.invalid");
    world.withoutRedelivery();
    long run = own.start("- to: destination:crm?fail=403");

    assertThat(world.run(run).state()).isEqualTo("pending");
    assertThat(world.alertText()).contains("the proxy answered 403");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      crm.example.com | .example.com | false
      crm.example.com | a.example, *.Example.com:443 | false
      example.com | example.com:8443 | true
      badexample.com | example.com | true
      10.1.2.3 | 10.0.0.0/8 | false
      11.1.2.3 | 10.0.0.0/8 1.2.3 | true
      [::1] | other | false
      anything | * | false
      """)
  void noProxyIsReadAsUsual(String host, String except, boolean proxied) {
    Settings settings = new Settings(Map.of());
    settings.addDefaults(
        NetworkSettings.defaults(Map.of("HTTPS_PROXY", "proxy:3128", "no_proxy", except)));

    assertThat(
            new NetworkSettings(settings.group("network"), settings.secrets())
                .proxyTo(host, 443)
                .isPresent())
        .isEqualTo(proxied);
  }

  @Test
  void wrongSettingsAreNamedWithoutThePassword() {
    world.set("network.proxy-url", "socks5://corp:hush-hush@proxy", "network.ca-file", "pom.xml");

    assertThatThrownBy(world::start)
        .hasMessageContainingAll("network.proxy-url", "network.ca-file")
        .hasMessageNotContaining("hush");
  }
}
