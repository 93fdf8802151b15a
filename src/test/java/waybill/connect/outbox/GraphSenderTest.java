package waybill.connect.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.GraphMail;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** Mail that leaves by Microsoft Graph. */
class GraphSenderTest {
  private static final String MAIL = "- to: outbox:note?to=ann@example.com&subject=Grüße";

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;
  private final GraphMail graph = world.own(new GraphMail(world.clock));

  @BeforeEach
  void useGraph() {
    graph.serve(world, "smtp");
  }

  private List<MimeMessage> notes() {
    return graph.sent().stream()
        .filter(
            mail -> {
              try {
                return mail.getSubject().equals("Grüße");
              } catch (MessagingException e) {
                throw new IllegalStateException(e);
              }
            })
        .toList();
  }

  /** The request fails, after it has had its effect or before. A status of 1 stands for a crash. */
  @ParameterizedTest
  @CsvSource({
    "/messages, 0, true",
    "/messages, 1, true",
    "/send, 0, true",
    "/send, 0, false",
    "/send, 1, true",
    "/send, 1, false",
    "/send, 504, true",
    "/send, 401, false"
  })
  void aMailGoesOnceWhateverBecomesOfARequest(String path, int status, boolean effect)
      throws MessagingException {
    AtomicBoolean due = new AtomicBoolean(true);
    graph.answer(
        call -> {
          if (!call.path().endsWith(path) || !due.getAndSet(false)) {
            return graph.normally(call);
          }
          if (effect) {
            graph.normally(call);
          }
          if (status == 1) {
            world.crash();
          }
          return Answer.status(status == 1 ? 0 : status);
        });
    own.write(MAIL);
    world.start();
    long run = world.submit("job", "{}", "k");
    if (status == 1) {
      eventually(() -> assertThat(world.hasCrashed()).isTrue());
      world.restart();
    }
    own.finish(run);

    assertThat(notes()).hasSize(1);
    assertThat(notes().get(0).getMessageID()).matches("<\\p{XDigit}+@example.com>");
    assertThat(notes().get(0).getHeader("X-Waybill")).containsExactly("note");
  }

  @ParameterizedTest
  @CsvSource({"429, done, 1", "504, held, 0"})
  void aDraftGoesBySmtpAfterAChangeOfProtocolOnlyIfGraphRefusedIt(
      int status, String state, int sent) {
    graph.answer(
        call -> call.path().endsWith("/send") ? Answer.status(status) : graph.normally(call));
    long run = own.start(MAIL);
    world.stop();
    world.unset("smtp.");
    world.set("smtp.host", "127.0.0.1", "smtp.port", world.smtp.port(), "smtp.security", "none");
    world.set("smtp.from", "waybill@example.com");
    world.start();
    world.advanceUntil(run, state, Duration.ofMinutes(1));

    assertThat(world.mail.sentTo("ann@example.com")).hasSize(sent);
  }

  @Test
  void aMailThatIsOnItsWayIsWaitedFor() {
    AtomicInteger looks = new AtomicInteger();
    graph.answer(
        call -> {
          Answer usual = graph.normally(call);
          return call.path().endsWith("draft0/send")
              ? Answer.HANG_UP
              : call.path().endsWith("draft0") && looks.incrementAndGet() < 4
                  ? GraphMail.error(404, "ErrorItemNotFound")
                  : usual;
        });
    own.finish(own.start(MAIL));

    assertThat(notes()).hasSize(1);
  }

  @Test
  void aMailThatStillShowsAsADraftAfterALostReplyIsNotSentAgainAtOnce() {
    Instant shown = world.clock.instant().plusSeconds(30);
    graph.answer(
        call -> {
          Answer usual = graph.normally(call);
          return call.path().endsWith("draft0/send")
              ? Answer.HANG_UP
              : call.path().endsWith("draft0") && world.clock.instant().isBefore(shown)
                  ? Answer.json(200, Map.of("isDraft", true))
                  : usual;
        });
    own.finish(own.start(MAIL));

    assertThat(graph.calls()).filteredOn(call -> call.path().endsWith("draft0/send")).hasSize(1);
  }

  @Test
  void aMailPastTheLimitIsHeldAndTheAlertAboutItGoes() throws MessagingException, IOException {
    long run = own.start("- setBody: {jq: '\"word \" * 700000'}\n" + MAIL);

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(graph.sent()).hasSize(1);
    assertThat(graph.sent().get(0).getContent().toString()).contains("larger than 3 MB");
  }
}
