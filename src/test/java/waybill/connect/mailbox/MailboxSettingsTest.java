package waybill.connect.mailbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.Flags;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Manual;
import waybill.testing.Receiver;

class MailboxSettingsTest {
  private static final Instant LAST_YEAR = Instant.now().minus(Duration.ofDays(365));

  @AutoClose private final InProcess world = new InProcess();

  /** Mail is taken in order, so once a last one is through, all before it are. */
  private List<String> lastNames() {
    String marker = "marker" + UUID.randomUUID();
    return lastNames(world.mail, marker);
  }

  private List<String> lastNames(MailServer server, String marker) {
    server.deliver(Mails.lead(marker));
    eventually(() -> assertThat(world.flowfinity.records()).containsKey(Mails.id(marker)));
    world.settle();
    return world.flowfinity.calls().stream()
        .map(call -> call.json().path("LastName").asText())
        .filter(name -> !name.startsWith("marker"))
        .toList();
  }

  private static void deliverRead(MailServer server, String name, Instant received) {
    server.deliver("INBOX", Mails.lead(name).getBytes(UTF_8), received, Flags.Flag.SEEN);
  }

  @Test
  void theFirstStartTakesUnreadMailAndAllThatComesLater() {
    deliverRead(world.mail, "history", LAST_YEAR);
    world.mail.deliver("INBOX", Mails.lead("unread").getBytes(UTF_8), LAST_YEAR);
    world.start();
    assertThat(lastNames()).containsExactly("unread");

    world.stop();
    deliverRead(world.mail, "opened-first", LAST_YEAR);
    world.start();
    assertThat(lastNames()).containsExactly("unread", "opened-first");
  }

  @Test
  void sinceReachesFurtherBackAlsoWhenSetLater() {
    deliverRead(world.mail, "older", LAST_YEAR);
    deliverRead(world.mail, "newer", LAST_YEAR.plus(Duration.ofDays(30)));
    world.start();
    assertThat(lastNames()).isEmpty();

    world.set("imap.since", LocalDate.ofInstant(LAST_YEAR, ZoneOffset.UTC).plusDays(10));
    world.restart();
    assertThat(lastNames()).containsExactly("newer");
  }

  @Test
  void aRebuiltMailboxLosesRepeatsAndImportsNothing() {
    deliverRead(world.mail, "history", LAST_YEAR);
    world.mail.deliver(Mails.lead("taken"));
    world.start();
    assertThat(lastNames()).containsExactly("taken");

    // A migration that resets dates and flags. GreenMail's UIDVALIDITY is the second of creation.
    long validity = world.mail.folder("INBOX").getUidValidity();
    eventually(() -> assertThat(Instant.now().getEpochSecond()).isGreaterThan(validity));
    MailServer rebuilt = world.own(new MailServer(false));
    deliverRead(rebuilt, "came-meanwhile", Instant.now());
    rebuilt.deliver(Mails.lead("history"));
    rebuilt.deliver(Mails.lead("taken"));
    world.imap.leadTo(rebuilt.imapPort());

    assertThat(lastNames(rebuilt, "marker")).containsExactly("taken", "came-meanwhile");
  }

  @Test
  void nothingInTheMailboxChanges() {
    world.mail.deliver(
        "INBOX",
        Mails.mail("lunch", Mails.SAMPLE, "Subject: Lunch").getBytes(UTF_8),
        LAST_YEAR,
        Flags.Flag.DELETED);
    world.start();
    assertThat(lastNames()).isEmpty();
    world.stop();

    assertThat(world.mail.folder("INBOX").getMessages())
        .hasSize(2)
        .noneMatch(mail -> mail.isSet(Flags.Flag.SEEN));
  }

  @Test
  void takenMailAloneIsMovedIfThatIsAskedFor() {
    world.set("imap.move-to", "Taken");
    world.mail.deliver(
        "INBOX",
        Mails.mail("lunch", "", "Subject: Lunch").getBytes(UTF_8),
        LAST_YEAR,
        Flags.Flag.DELETED);
    world.mail.folder("Taken");
    world.start();
    lastNames();

    eventually(() -> assertThat(world.mail.folder("Taken").getMessageCount()).isEqualTo(1));
    eventually(() -> assertThat(world.mail.folder("INBOX").getMessageCount()).isEqualTo(1));
  }

  @Test
  void theSubjectMatchesWhateverItsCaseSpacingAndEncoding() {
    world.mail.deliver(
        Mails.mail("a", "{'Last':'a'}", "Subject: [EXT]  FLOWFINITY   actions\r\n\toperation"));
    world.mail.deliver(
        Mails.mail(
            "b",
            "{'Last':'b'}",
            "Subject: =?utf-8?Q?Flowfinity=C2=A0Actions?= =?utf-8?B?b3BlcmF0aW9u?="));
    world.mail.deliver(Mails.mail("c", "{'Last':'c'}", "Subject: Flowfinity Actions"));
    world.mail.deliver(Mails.mail("d", "{'Last':'d'}", "Subject:"));
    world.start();

    assertThat(lastNames()).containsExactlyInAnyOrder("a", "b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Message-ID:",
        "Message-ID: <reused@example.org>",
        "Message-ID: <LONG@example.org>",
        "Message-ID: <api:lead:admin:1>"
      })
  void eachDistinctLeadGetsItsOwnIdAndATrueRepeatGetsNone(String header) {
    String id = header.replace("LONG", "x".repeat(600));
    world.mail.deliver(Mails.mail("", "{'Last':'A'}", id));
    world.mail.deliver(Mails.mail("", "{'Last':'B'}", id));
    world.mail.deliver(Mails.mail("", "{'Last':'B'}", id, "Received: by a relay"));
    world.start();
    assertThat(lastNames()).containsExactlyInAnyOrder("A", "B");

    world.mail.deliver(
        Mails.mail("", "{'Last':'=41'}\r\n", id, "Content-Transfer-Encoding: quoted-printable"));
    world.mail.deliver(Mails.mail("", "{'Last':'B'}", id));
    assertThat(lastNames()).containsExactlyInAnyOrder("A", "B");
    assertThat(world.flowfinity.values("LastName")).contains("A", "B");
    assertThat(world.flowfinity.records().keySet())
        .noneMatch(key -> key.length() > 200 || key.startsWith("api:"));
  }

  @Test
  void automaticMailMakesNoRecordAndNoAlertButAFormsMailerDoes() {
    Stream.of(
            "Auto-Submitted: auto-replied",
            "X-Autoreply: yes",
            "X-Waybill: alert",
            "From: MAILER-DAEMON@example.org",
            "Content-Type: multipart/report; report-type=disposition-notification; boundary=b",
            "Subject: Automatic reply: " + Mails.SUBJECT,
            "Subject: Undeliverable: " + Mails.SUBJECT)
        .forEach(
            header ->
                world.mail.deliver(Mails.mail("auto" + header.hashCode(), Mails.SAMPLE, header)));
    world.mail.deliver(
        Mails.mail(
            "form",
            "{'Last':'form'}",
            "Auto-Submitted: auto-generated",
            "Precedence: bulk",
            "Return-Path: <>"));
    world.start();

    assertThat(lastNames()).containsExactly("form");
    assertThat(world.alerts()).isEmpty();
  }

  @Test
  void anotherSenderIsHeldUntilAPersonReleasesTheMail() {
    world.set("imap.allowed-senders", "Example.org; boss@example.net");
    world.mail.deliver(Mails.mail("boss", "{'Last':'boss'}", "From: Boss <BOSS@example.net>"));
    world.mail.deliver(
        Mails.mail("other", "{'Last':'other'}", "From: \"a@example.org\" <a@notexample.org>"));
    world.start();
    assertThat(lastNames()).containsExactly("boss");
    assertThat(world.alertText())
        .contains("other@example.org: the sender a@notexample.org is not in");

    world.runs("lead").forEach(run -> world.retry(run.id()));
    assertThat(lastNames()).containsExactly("boss", "other");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s NO cannot read it\r\n", "* BYE internal error\r\n%s NO\r\n"})
  void anUnreadableMessageStopsNoOtherAndIsTakenOnceItCanBe(String refusal) {
    Stream.of("one", "two", "three").forEach(name -> world.mail.deliver(Mails.lead(name)));
    world.imap.answerInstead(
        command ->
            command.matches("(?s)\\S+ UID FETCH (2|[12]:\\d+) \\(UID BODY.PEEK\\[].*")
                ? refusal.formatted(command.split(" ")[0])
                : null);
    world.start();
    assertThat(lastNames()).containsExactlyInAnyOrder("one", "three");
    world.advance(Duration.ofSeconds(1));
    assertThat(world.alertText()).contains("UID 2: this message cannot be taken yet");

    world.imap.answerInstead(command -> null);
    world.restart();
    eventually(() -> assertThat(world.flowfinity.values("LastName")).contains("two"));
  }

  @Test
  void aMailWithBrokenHeadersIsHeldAndStopsNoOther() {
    world.mail.deliver(
        Mails.mail("odd", "nothing", "From: \"\\", "Content-Transfer-Encoding: x-odd"));
    world.start();

    assertThat(lastNames()).isEmpty();
    assertThat(world.alertText()).contains("odd@example.org: the mail is damaged");
  }

  @Test
  void aServerThatHangsIsTimedOutAndReconnected() {
    world.set("imap.timeout", "1s");
    world.start();
    lastNames();
    world.imap.freeze();
    world.mail.deliver(Mails.lead("meanwhile"));

    assertThat(lastNames()).containsExactly("meanwhile");
  }

  @Test
  void idleNoticesMailWithoutAPoll() {
    world.set("imap.poll", "1h", "imap.timeout", "2h", "imap.stale-after", "3h");
    AtomicBoolean idling = new AtomicBoolean();
    world.imap.answerInstead(
        command -> {
          idling.compareAndSet(false, command.contains(" IDLE"));
          return null;
        });
    world.start();
    eventually(() -> assertThat(idling).isTrue());

    eventually(
        () -> {
          world.mail.deliver(Mails.lead("pushed"));
          assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("pushed"));
        });
  }

  @Test
  void aSecondFolderIsOneMoreRouteWhichCanReachAttachments() {
    Receiver archive = world.own(new Receiver(world.clock));
    world.set("archive.url", archive.url());
    world.route("scans.camel.yaml", Manual.example("mailbox.md", "scans"));
    String body =
        "--b\r\n\r\nHello\r\n--b\r\nContent-Type: application/pdf; name=\"=?utf-8?Q?M=C3=A4rz/1.pdf?=\"\r\n\r\n%PDF\r\n--b--";
    world.mail.deliver(
        "Scans",
        Mails.mail("scan", body, "Subject: Scan 1", "Content-Type: multipart/mixed; boundary=b")
            .getBytes(UTF_8),
        LAST_YEAR);
    world.start();

    eventually(
        () ->
            assertThat(archive.calls())
                .extracting(call -> call.target() + " " + call.body())
                .containsExactly("/files/M%C3%A4rz%2F1.pdf %PDF"));
  }

  @Test
  void theStockImapComponentLetsNoMailHeaderIn() throws Exception {
    world.unset("imap");
    world.set("admin.password", "x");
    world.mail.setPassword("plain");
    world.mail.deliver(
        Mails.mail("stock", "text", "CamelHttpUri: http://127.0.0.1:1/", "X-Private: 1"));
    world.start();

    try (ConsumerTemplate consumer = world.camel().createConsumerTemplate()) {
      Exchange taken =
          consumer.receive(
              "imap://127.0.0.1:"
                  + world.mail.imapPort()
                  + "?username=leads&password=plain&initialDelay=0",
              60_000);
      assertThat(taken.getMessage().getHeaders())
          .doesNotContainKeys("CamelHttpUri", "X-Private", "From");
    }
  }
}
