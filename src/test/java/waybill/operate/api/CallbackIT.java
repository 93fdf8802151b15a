package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.Http;
import waybill.testing.Http.Got;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;

class CallbackIT {
  private static final byte[] SECRET = "a secret of more than 24 bytes".getBytes(UTF_8);

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver caller = world.own(new Receiver(Clock.systemUTC()));
  private final Http subscriber =
      world.admin().with("Callback-Url", caller.url() + "/run/pathsecret?sig=querysecret");

  @BeforeEach
  void start() {
    world.set(
        "callback.origins",
        caller.url(),
        "callback.secret",
        "whsec_" + Base64.getEncoder().encodeToString(SECRET));
    world.start();
  }

  @Test
  void theResultIsPostedSignedUntilItIsTakenAcrossAKill() throws GeneralSecurityException {
    caller.answer(call -> Answer.status(400));
    Got accepted = subscriber.post("/api/flows/lead", Mails.SAMPLE);
    eventually(() -> assertThat(caller.calls()).hasSizeGreaterThan(1));
    world.stop();
    caller.answer(call -> Answer.status(204));
    world.start();
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?flow=callback&state=done").json().path("runs"))
                .hasSize(1));

    Call last = caller.calls().get(caller.calls().size() - 1);
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET, "HmacSHA256"));
    byte[] signed =
        mac.doFinal(
            (last.header("webhook-id") + "." + last.header("webhook-timestamp") + "." + last.body())
                .getBytes(UTF_8));
    assertThat(last.header("webhook-signature"))
        .isEqualTo("v1," + Base64.getEncoder().encodeToString(signed));
    assertThat(last.target()).isEqualTo("/run/pathsecret?sig=querysecret");
    assertThat(last.body()).isEqualTo(world.admin().outcome(accepted).body());
    assertThat(caller.calls().stream().map(call -> call.header("webhook-id")).distinct())
        .hasSize(1);
    String run =
        "/api/runs/" + world.admin().get("/api/runs?flow=callback").json().at("/runs/0/id");
    assertThat(
            world.admin().get(run).body()
                + world.admin().get(run + "/result").body()
                + world.log()
                + world.alertText())
        .doesNotContain("pathsecret", "querysecret");
  }

  @Test
  void unsubscribingStopsTheCallbackAndNeverTheRun() {
    world.flowfinity.answer(call -> Answer.status(400));
    Got accepted = subscriber.post("/api/flows/lead", Mails.SAMPLE);
    assertThat(subscriber.send("DELETE", "/api/callbacks", "").status()).isEqualTo(204);
    world.flowfinity.recover();

    assertThat(world.admin().outcome(accepted).status()).isEqualTo(200);
    assertThat(world.admin().get("/api/runs?flow=callback").json().findValuesAsText("state"))
        .containsExactly("cancelled");
    assertThat(caller.calls()).isEmpty();
    assertThat(
            world
                .admin()
                .with("Callback-Url", world.flowfinity.url())
                .post("/api/flows/lead", Mails.SAMPLE)
                .status())
        .isEqualTo(422);
  }
}
