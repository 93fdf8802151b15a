package waybill.connect.mailbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.Flags;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.GraphMail;
import waybill.testing.InProcess;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Receiver;

/** What a mailbox route does, whether it reads by IMAP or by Graph. */
class BothProtocolsTest {
  @AutoClose private final InProcess world = new InProcess();
  private final GraphMail graph = world.own(new GraphMail(world.clock));

  private boolean byGraph;

  private void use(boolean isGraph) {
    byGraph = isGraph;
    world.set("imap.username", "leads");
    if (isGraph) {
      graph.serve(world, "imap");
    }
  }

  private void deliver(String raw, int minutesAgo, boolean read) {
    Instant at = world.clock.instant().minusSeconds(60L * minutesAgo);
    if (byGraph) {
      graph.deliver(raw, at, read);
    } else {
      world.mail.deliver(
          "INBOX",
          raw.getBytes(UTF_8),
          at,
          read ? new Flags.Flag[] {Flags.Flag.SEEN} : new Flags.Flag[0]);
    }
  }

  /** The keys of all runs, once a last lead has been taken. */
  private List<String> keysUpTo(String last) {
    deliver(Mails.lead(last), 0, false);
    eventually(() -> assertThat(world.flowfinity.records()).containsKey(Mails.id(last)));
    world.settle();
    return world.runs("lead").stream()
        .map(run -> run.origin().key())
        .filter(key -> !key.equals(Mails.id(last)))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachFittingMailIsTakenOnceAndOldReadMailNever(boolean isGraph) {
    use(isGraph);
    deliver(Mails.lead("read"), 9, true);
    deliver(Mails.mail("lunch", "Noon?", "Subject: Lunch"), 9, false);
    deliver(Mails.mail("away", Mails.SAMPLE, "Auto-Submitted: auto-replied"), 9, false);
    deliver(
        Mails.mail("large", Mails.SAMPLE + "\r\n" + ("x".repeat(70) + "\r\n").repeat(16_000)),
        9,
        false);
    List<String> names = IntStream.range(0, 45).mapToObj(n -> "n" + n).toList();
    names.forEach(name -> deliver(Mails.lead(name), 5, false));
    world.start();
    eventually(() -> assertThat(world.runs("lead")).hasSize(46));
    world.crash();
    graph.reset();
    deliver(Mails.lead("n1"), 0, false);
    deliver(Mails.lead("opened"), -1, true);
    world.restart();

    assertThat(keysUpTo("last"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(names.stream(), Stream.of("large", "opened")).map(Mails::id).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStrangersMailIsHeldAndSinceTakesOldMail(boolean isGraph) {
    use(isGraph);
    world.set(
        "imap.allowed-senders",
        "example.org, example.com",
        "imap.since",
        world.clock.instant().minusSeconds(3600).atOffset(ZoneOffset.UTC));
    deliver(Mails.lead("older"), 90, true);
    deliver(Mails.lead("old"), 30, true);
    deliver(Mails.mail("stranger", Mails.SAMPLE, "From: x@example.net"), 1, false);
    world.start();

    assertThat(keysUpTo("last")).containsExactlyInAnyOrder(Mails.id("old"), Mails.id("stranger"));
    assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("old"), Mails.id("last"));
  }

  @Test
  void aSiteThatMovesToGraphPostsNoLeadAgainThoughItsBytesDiffer() {
    Instant at = world.clock.instant().minusSeconds(60);
    List<String> mails =
        List.of(
            Mails.lead("a"),
            Mails.mail("a", Mails.SAMPLE.replace("}", ", \"n\": 2}")),
            Mails.lead("read"));
    for (int n = 0; n < mails.size(); n++) {
      world.mail.deliver(
          "INBOX",
          mails.get(n).getBytes(UTF_8),
          at.plusSeconds(n),
          n == 2 ? new Flags.Flag[] {Flags.Flag.SEEN} : new Flags.Flag[0]);
      graph.deliver(mails.get(n).replace("{", " {"), at.plusSeconds(n), n == 2);
    }
    world.start();
    eventually(() -> assertThat(world.flowfinity.records()).hasSize(2));
    world.advance(Duration.ofMinutes(1));
    world.stop();
    use(true);
    // The test's IMAP server knows the mailbox by a shorter name.
    world.set("imap.username", "leads");
    graph.answer(
        call ->
            graph.normally(
                new Receiver.Call(
                    call.at(),
                    call.method(),
                    call.target().replace("/leads/", "/" + MailServer.ADDRESS + "/"),
                    call.headers(),
                    call.body())));
    graph.deliver(
        Mails.mail("a", Mails.SAMPLE.replace("}", ", \"n\": 3}")), at.plusSeconds(30), false);
    world.start();

    assertThat(keysUpTo("last")).hasSize(3);
    assertThat(world.flowfinity.calls()).hasSize(4);
  }
}
