package waybill.flows;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Http.Got;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

class ProvisionIT {
  @AutoClose private final Packaged called = new Packaged();
  @AutoClose private final Packaged calling = new Packaged();

  @Test
  void waybillCallsWaybillThroughAKillOfEach() {
    called.set(
        "provision.delay",
        "2s",
        "api-keys.peer.secret",
        "the-key-of-the-peer",
        "api-keys.peer.flows",
        "provision");
    calling.set(
        "provisioner.url",
        called.url() + "/api/flows/provision",
        "provisioner.api-key",
        "the-key-of-the-peer");
    called.start();
    called.admin().post("/api/flows/provision/pause", "");
    calling.start();
    Got accepted = calling.admin().post("/api/flows/provision-call", "{}");
    eventually(
        () ->
            assertThat(calling.admin().get("/api/runs/" + accepted.json().get("id")).body())
                .contains("GET"));

    calling.stop();
    called.stop();
    calling.start();
    called.start();
    called.admin().post("/api/flows/provision/resume", "");

    assertThat(calling.admin().outcome(accepted).body()).isEqualTo("hello world");
    assertThat(called.admin().get("/api/runs?flow=provision").json().path("runs")).hasSize(1);
  }

  @Test
  void aDestinationGetsAnOAuthTokenAndANewOneAfterA401() {
    Receiver provider = calling.own(new Receiver(Clock.systemUTC()));
    Receiver service = calling.own(new Receiver(Clock.systemUTC()));
    provider.answer(
        call ->
            Answer.json(
                200,
                Map.of("access_token", "token-" + provider.calls().size(), "expires_in", 3600)));
    service.answer(
        call -> Answer.status("Bearer token-2".equals(call.header("Authorization")) ? 200 : 401));
    calling.set(
        "provisioner.url",
        service.url(),
        "provisioner.token-url",
        provider.url(),
        "provisioner.scope",
        "jobs");
    calling.set("provisioner.client-id", "app", "provisioner.client-secret", "client-secret");
    calling.start();

    for (int run = 0; run < 2; run++) {
      assertThat(
              calling
                  .admin()
                  .outcome(calling.admin().post("/api/flows/provision-call", "{}"))
                  .status())
          .isEqualTo(200);
    }
    assertThat(provider.calls())
        .hasSize(2)
        .allSatisfy(call -> assertThat(call.form()).containsEntry("scope", "jobs"));
  }
}
