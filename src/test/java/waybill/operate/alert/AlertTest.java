package waybill.operate.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.MessagingException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.Flowfinity;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.World;

class AlertTest {
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  @AutoClose private final InProcess world = new InProcess();

  @BeforeEach
  void setUp() throws IOException {
    world.withoutRedelivery();
  }

  @Test
  void theFirstComesAtOnceThenSummariesEverLessOftenThenOneOnRecovery() throws MessagingException {
    world.flowfinity.answer(call -> Flowfinity.MAINTENANCE);
    world.start();
    world.submitLeads("first", 1);
    world.settle();
    assertThat(world.alerts())
        .singleElement()
        .asString()
        .contains("first0: flowfinity answered 500: Database is in maintenance");
    assertThat(world.mail.sentTo(World.OPERATOR).get(0).message().getHeader("Auto-Submitted"))
        .containsExactly("auto-generated");

    world.submitLeads("more", 2000);
    world.advance(INTERVAL.minusSeconds(1));
    assertThat(world.alerts()).hasSize(1);
    world.advance(Duration.ofSeconds(1));
    assertThat(world.alerts())
        .hasSize(2)
        .last()
        .asString()
        .contains("2001 waiting", "And 1951 more.");

    List<Integer> remindedAfter = new ArrayList<>();
    for (int intervals = 1; intervals <= 15; intervals++) {
      int before = world.alerts().size();
      world.advance(INTERVAL);
      if (world.alerts().size() > before) {
        remindedAfter.add(intervals);
      }
    }
    assertThat(remindedAfter).containsExactly(2, 6, 14);

    world.flowfinity.recover();
    IntStream.range(0, 5).forEach(n -> world.advance(INTERVAL));
    assertThat(world.flowfinity.records()).hasSize(2001);
    assertThat(world.alerts())
        .hasSize(6)
        .last()
        .asString()
        .startsWith("Waybill: all is well again");
  }

  @Test
  void eachHeldRunIsReportedOnceSortedByCause() {
    world.start();
    world.submit("lead", "{}", "opener");
    world.settle();
    world.submit("lead", "{'total': 1}", "b");
    world.submit("lead", "[]", "c");
    world.submit("lead", "{'total': 2}", "a");
    IntStream.range(0, 4).forEach(n -> world.advance(Duration.ofDays(1)));

    assertThat(world.alerts()).hasSize(2);
    assertThat(
            world
                .alerts()
                .get(1)
                .lines()
                .filter(line -> line.matches("\\w: .*"))
                .map(line -> line.substring(0, 16)))
        .containsExactly("a: the JSON has ", "b: the JSON has ", "c: the JSON must");
  }

  @Test
  void oneAlertTellsOfAFloodByCauseAndOfWhatCameBehindIt() {
    world.route(
        "flood.camel.yaml",
        """
        - from:
            uri: durable:flood
            steps:
              - to: run:hold?cause=nobody knows the customer ${variable.runKey}
        """);
    world.start();
    world.submit("lead", "{}", "opener");
    world.settle();
    world.submit(
        "lead", "[]", IntStream.range(0, 700).mapToObj(n -> "same" + n).toArray(String[]::new));
    world.submit(
        "flood", "{}", IntStream.range(0, 700).mapToObj(n -> "each" + n).toArray(String[]::new));
    world.submit("lead", "{'total': 1}", "last");
    world.advance(INTERVAL);
    world.advance(INTERVAL);

    assertThat(world.alerts())
        .hasSize(2)
        .last()
        .asString()
        .contains(
            "1401 for a person", "700 x the JSON must", "last: the JSON has none", "And 901 more.");
  }

  @Test
  void whileSmtpIsDownNoAlertIsLostAndNonePilesUp() {
    world.smtp.cut();
    world.start();
    for (int n = 0; n < 10; n++) {
      world.submit("lead", "{}", "held" + n);
      world.advance(INTERVAL);
    }
    world.smtp.mend();
    world.advance(INTERVAL);
    world.advance(INTERVAL);

    assertThat(world.alerts()).hasSize(2);
    assertThat(world.alertText().lines().filter(line -> line.startsWith("held"))).hasSize(10);
  }

  @Test
  void aStaleMailboxIsReportedAndSilencesTheHeartbeat() {
    Receiver monitor = world.own(new Receiver(world.clock));
    world.set("heartbeat.url", monitor.url() + "/ping");
    world.start();
    eventually(() -> assertThat(monitor.calls()).hasSize(1));

    world.imap.cut();
    eventually(
        () -> assertThat(world.waybill().mailboxes().statuses().get(0).trouble()).isNotNull());
    world.advance(Duration.ofMinutes(16));
    world.advance(Duration.ofMinutes(2));
    assertThat(world.alertText()).contains("mailbox imap/INBOX: no mail is being taken");
    assertThat(monitor.calls()).hasSize(1);

    world.imap.mend();
    eventually(() -> assertThat(monitor.calls()).hasSize(2));
  }

  @Test
  void theManualsChatRouteGetsTheEventEvenWhileSmtpIsDown() {
    Receiver chat = world.own(new Receiver(world.clock));
    chat.answer(call -> Answer.status(204));
    world.set("chat.url", chat.url() + "/hooks/T0/s3cretpath");
    world.route("chat.camel.yaml", Manual.example("recipes.md", "chat"));
    world.smtp.cut();
    world.start();
    world.submit("lead", "{}", "k");
    world.settle();

    assertThat(chat.calls())
        .singleElement()
        .satisfies(
            call -> assertThat(call.json().path("text").asText()).contains("k: the JSON has none"));
    assertThat(world.attempts(world.runs("alert").get(0).id()).toString())
        .contains("chat")
        .doesNotContain("s3cretpath");
  }
}
