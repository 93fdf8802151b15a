package waybill.flows;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Flowfinity;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

class LeadIT {
  @AutoClose private final Packaged world = new Packaged();

  private void awaitRecords(int count) {
    eventually(() -> assertThat(world.flowfinity.records()).hasSizeGreaterThanOrEqualTo(count));
  }

  @Test
  void killsInABacklogLoseNoLeadAndChangeNoRequest() {
    Semaphore allowed = new Semaphore(0);
    world.flowfinity.answer(
        call -> {
          Answer answer = world.flowfinity.normally(call);
          allowed.acquireUninterruptibly(); // the record exists, but Waybill does not know yet
          return answer;
        });
    IntStream.range(0, 300).forEach(n -> world.mail.deliver(Mails.lead("n" + n)));
    Random dice = new Random(1);
    for (int kill = 0; kill < 4; kill++) {
      int more = 20 + dice.nextInt(40);
      int target = world.flowfinity.calls().size() + more;
      allowed.release(more + 16); // the killed process left up to 16 calls waiting
      world.start();
      eventually(() -> assertThat(world.flowfinity.calls()).hasSizeGreaterThanOrEqualTo(target));
      world.stop();
    }
    allowed.release(10_000);
    world.start();
    awaitRecords(300);

    assertThat(world.flowfinity.values("LastName")).hasSize(300).doesNotHaveDuplicates();
    assertThat(world.flowfinity.calls().stream().map(Receiver.Call::body).distinct()).hasSize(300);
  }

  @Test
  void acceptedWorkAndItsAlertOutliveAKillAnEmptiedInboxAndSmtpBeingDown() {
    world.smtp.cut();
    world.flowfinity.answer(call -> Flowfinity.MAINTENANCE);
    world.mail.deliver(Mails.mail("broken", "{'First':'Jo"));
    world.mail.deliver(Mails.lead("survivor"));
    world.start();
    eventually(() -> assertThat(world.log()).contains("did not take the mail", "maintenance"));
    assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200);
    world.stop();

    world.mail.folder("INBOX").deleteAllMessages();
    world.smtp.mend();
    world.flowfinity.recover();
    world.start();

    awaitRecords(1);
    eventually(
        () -> assertThat(world.alertText()).contains("broken@example.org: the JSON is cut off"));
    assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("survivor"));
    assertThat(world.log()).doesNotContain("w0rd", "m41l");
  }

  @Test
  void sigtermLetsACallFinishSoThatItIsNotRepeated() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    world.flowfinity.answer(
        call -> release.thenApply(go -> world.flowfinity.normally(call)).join());
    Process process = world.start();
    Http.Got accepted = world.admin().post("/api/flows/lead", Mails.SAMPLE);
    eventually(() -> assertThat(world.flowfinity.calls()).hasSize(1));

    process.destroy();
    eventually(() -> assertThat(world.log()).contains("for the calls under way"));
    release.complete(null);
    process.onExit().join();
    world.start();

    assertThat(world.admin().outcome(accepted).status()).isEqualTo(200);
    assertThat(world.flowfinity.calls()).hasSize(1);
  }

  @Test
  void aRoutesFolderReplacesTheBuiltInRoutes() throws IOException {
    world.editRoute("lead.camel.yaml", "BusinessPhone", "MobilePhone");
    world.route("lead.camel.yaml.bak", "an editor's backup is no route");
    world.mail.deliver(Mails.lead("edited"));
    world.start();
    awaitRecords(1);

    assertThat(world.flowfinity.values("MobilePhone")).containsExactly("123456");
  }

  @Test
  void mailsAtAndPastTheLimitsFitASmallHeap() {
    for (int megabytes : List.of(24, 24, 40)) {
      String filler = ("A".repeat(76) + "\r\n").repeat((megabytes << 20) / 78);
      String body =
          "--b\r\n\r\n"
              + Mails.SAMPLE
              + "\r\n--b\r\nContent-Type: application/pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n"
              + filler
              + "--b--";
      world.mail.deliver(
          Mails.mail(
              megabytes + "-" + UUID.randomUUID(),
              body,
              "Content-Type: multipart/mixed; boundary=b"));
    }
    world.mail.deliver(Mails.mail("long", "{'First':'" + "x ".repeat(600_000) + "'}"));
    world.mail.deliver(Mails.mail("tags", "<b>".repeat(1_000_000), "Content-Type: text/html"));
    world.mail.deliver(Mails.lead("small"));
    world.start("-Xmx128m");

    awaitRecords(3);
    eventually(
        () ->
            assertThat(world.alertText())
                .contains("larger than 25 MB", "larger than 1 MB", "100000 tags"));
    assertThat(world.log()).doesNotContain("OutOfMemory", "heap space");
  }
}
