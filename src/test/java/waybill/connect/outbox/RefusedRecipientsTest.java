package waybill.connect.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.World;

class RefusedRecipientsTest {
  private static final String MAIL =
      "- to: outbox:note?to=ana@example.org,gone@example.org&subject=Hello";

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;
  private final AtomicInteger refusals = new AtomicInteger();

  private void refuse(String command, String answer) {
    world.smtp.answerInstead(
        sent ->
            sent.startsWith(command) && refusals.incrementAndGet() > 0 ? answer + "\r\n" : null);
  }

  private void passAnHour() {
    IntStream.range(0, 5).forEach(n -> world.advance(Duration.ofMinutes(11)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"550 user unknown", "452 mailbox full"})
  void oneDeadAlertAddressSilencesNobodyAndIsReportedOnce(String answer) {
    world.set("alert.to", "gone@example.org," + World.OPERATOR);
    refuse("RCPT TO:<gone", answer);
    own.start("- to: run:hold?cause=look at this");
    passAnHour();

    assertThat(world.alerts()).hasSize(2);
    assertThat(world.alertText())
        .containsOnlyOnce("look at this")
        .containsOnlyOnce("gone@example.org (" + answer + ")");
  }

  @Test
  void anAlertThatNobodyMayGetIsOfferedOnceAnHour() {
    refuse("RCPT", "550 relaying denied");
    own.start("- to: run:hold?cause=look at this");
    passAnHour();
    assertThat(refusals).hasValue(1);

    world.smtp.answerInstead(sent -> null);
    passAnHour();
    assertThat(world.alertText()).containsOnlyOnce("look at this");
  }

  @Test
  void aRoutesMailGoesToThoseWhoAreAccepted() {
    refuse("RCPT TO:<gone", "550 user unknown");
    long run = own.start(MAIL);
    passAnHour();

    assertThat(world.run(run).state()).isEqualTo("done");
    assertThat(world.mail.sentTo("ana@example.org")).hasSize(1);
    assertThat(world.alertText()).containsOnlyOnce("gone@example.org (550 user unknown)");
  }

  @Test
  void onlyThoseWhoWerePutOffGetItAgain() {
    refuse("RCPT TO:<gone", "450 greylisted");
    long run = own.start(MAIL);
    passAnHour();
    world.restart();
    world.smtp.answerInstead(sent -> null);
    own.finish(run);

    assertThat(world.run(run).state()).isEqualTo("done");
    assertThat(world.mail.sentTo("ana@example.org")).hasSize(1);
    assertThat(world.mail.sentTo("gone@example.org"))
        .singleElement()
        .satisfies(
            sent ->
                assertThat(sent.message().getMessageID())
                    .isEqualTo(
                        world.mail.sentTo("ana@example.org").get(0).message().getMessageID()));
  }

  @Test
  void aMailThatIsRefusedForGoodIsHeld() {
    refuse("RCPT TO:<gone", "550 user unknown");
    long run = own.start("- to: outbox:note?to=gone@example.org&subject=Hello");
    passAnHour();

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains("550 user unknown");
    assertThat(refusals).hasValue(1);
  }
}
