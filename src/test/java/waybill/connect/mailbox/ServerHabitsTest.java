package waybill.connect.mailbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.mail.Flags;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver;

/** What real IMAP servers and mailers do, played by a link in front of GreenMail. */
class ServerHabitsTest {
  @AutoClose private final InProcess world = new InProcess();

  private static String tag(String command) {
    return command.split(" ", 2)[0];
  }

  private JsonNode awaitLead(String name) {
    eventually(() -> assertThat(world.flowfinity.records()).containsKey(Mails.id(name)));
    List<Receiver.Call> calls = world.flowfinity.calls();
    return calls.get(calls.size() - 1).json();
  }

  /** Mail is taken in order, so once a last one is through, all before it are. */
  private List<String> statesBeforeALastLead() {
    world.mail.deliver(Mails.lead("last"));
    world.start();
    awaitLead("last");
    world.settle();
    return world.runs("lead").stream()
        .filter(run -> !run.origin().key().startsWith("last"))
        .map(run -> run.state() + " " + Objects.toString(run.cause(), ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      =?x-odd?Q?Flowfinity_Actions_operation_=E5?= | done
      =?utf-8?B?Rmxvd2Zpbml0eSBBY3Rpb25zIG9wZXJhdGlvbg?= | done
      =?utf-8?B?Rmxvd2Zpbml0eSBBY3Rpb25z IG9wZXJhdGlvbg===?= | done
      =?utf-8*en?Q?New? Flowfinity Actions operation?= | done
      =?utf-8?Q?Flowfinity_Acti=C3?= =?utf-8?Q?=A5ons_operation?= | held its subject cannot be decoded
      =?utf-8?B?Rmxvd2Zpbml0eSBBY3Rpb25z | held its subject cannot be decoded
      =?x-odd?Q?Lunch_p=E5_fredag?= |
      '' |
      """)
  void aSubjectThatDoesNotDecodeIsNeverAnotherSubject(String subject, String outcome) {
    world.mail.deliver(Mails.mail("odd", Mails.SAMPLE, "Subject: " + subject));

    List<String> states = statesBeforeALastLead();
    assertThat(states)
        .hasSize(outcome == null ? 0 : 1)
        .allMatch(state -> state.startsWith(outcome));
    assertThat(world.waybill().mailboxes().statuses().get(0).unreadable()).isEmpty();
  }

  @Test
  void anEmptyAnswerForTheHeaderIsAskedForAgain() {
    AtomicInteger empty = new AtomicInteger(2);
    world.imap.answerInstead(
        sent ->
            sent.contains("[HEADER") && empty.getAndDecrement() > 0
                ? "* 1 FETCH (UID 1 FLAGS () RFC822.SIZE 9 BODY[HEADER] {0}\r\n)\r\n"
                    + tag(sent)
                    + " OK\r\n"
                : null);

    assertThat(statesBeforeALastLead()).isEmpty();
    assertThat(empty).hasValueLessThan(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INTERNALDATE \"00-Jan-0000 00:00:00 +0000\"",
        "INTERNALDATE \"01-Jan-1970 00:00:00 +0000\"",
        "INTERNALDATE NIL",
        "FLAGS ()"
      })
  void theDateHeaderStandsInForAnInternalDateThatIsNone(String item) {
    world.imap.edit(sent -> sent.replaceAll("INTERNALDATE \"[^\"]*\"", item));
    world.mail.deliver(
        "INBOX",
        Mails.mail("dated", Mails.SAMPLE, "Date: Wed, 15 Jan 2025 12:00:00 +0000").getBytes(UTF_8),
        Instant.now());
    world.start();

    assertThat(awaitLead("dated").path("FirstContact").asText()).startsWith("2025-01-1");
  }

  @Test
  void aMailThatIsFlaggedAsDeletedIsNotTaken() {
    world.mail.deliver(
        "INBOX", Mails.lead("binned").getBytes(UTF_8), Instant.now(), Flags.Flag.DELETED);

    assertThat(statesBeforeALastLead()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mx; dmarc=fail header.from=example.org | mx; dmarc=pass | held the mail fails DMARC
      mx; spf=pass smtp.mailfrom="; dmarc=pass" | mx; DMARC = fail | held the mail fails DMARC
      spf=fail; dmarc=none action=none; compauth=fail reason=001 | mx; dmarc=pass | held your provider has marked the mail compauth=fail
      spf=temperror; dmarc=temperror; compauth=pass | mx; dmarc=pass | held your provider has marked the mail dmarc=temperror
      mx; arc=pass (i=1; dmarc=fail); dmarc=pass | earlier; dmarc=fail | done
      """)
  void withAllowedSendersTheProvidersDmarcResultCounts(String upper, String lower, String outcome) {
    world.set("imap.allowed-senders", "example.org, example.com");
    String name = "Authentication-Results: ";
    world.mail.deliver(name + upper + "\r\n" + name + lower + "\r\n" + Mails.lead("checked"));

    assertThat(statesBeforeALastLead()).singleElement().asString().startsWith(outcome);
  }

  @Test
  void aServerThatWantsIdGetsIt() {
    AtomicBoolean known = new AtomicBoolean();
    world.imap.edit(sent -> sent.replace("IMAP4rev1", "IMAP4rev1 ID"));
    world.imap.answerInstead(
        sent -> {
          if (sent.contains(" ID (")) {
            known.set(true);
            return tag(sent) + " OK\r\n";
          }
          return sent.contains("EXAMINE") && !known.get()
              ? tag(sent) + " NO Unsafe Login\r\n"
              : null;
        });

    assertThat(statesBeforeALastLead()).isEmpty();
  }

  @Test
  void theItemsOfAMessageMayComeInSeveralResponses() {
    AtomicInteger splits = new AtomicInteger();
    Pattern flags = Pattern.compile("(\\* \\d+ FETCH \\()(.*?FLAGS \\([^)]*\\)) ");
    world.imap.edit(
        sent ->
            flags
                .matcher(sent)
                .replaceAll(match -> splits.incrementAndGet() > 0 ? "$1$2)\r\n$1" : ""));

    assertThat(statesBeforeALastLead()).isEmpty();
    assertThat(splits).hasPositiveValue();
  }

  @Test
  void aRefusedSearchInAnEmptyFolderIsAGoodPoll() {
    world.imap.answerInstead(
        sent -> sent.contains("SEARCH") ? tag(sent) + " NO no such message\r\n" : null);
    world.start();

    eventually(
        () -> assertThat(world.waybill().mailboxes().statuses().get(0).lastGoodPoll()).isNotNull());
  }

  @ParameterizedTest
  @ValueSource(strings = {"NO", "BAD"})
  void aServerThatThrottlesIsLeftAloneAndNoMailIsBlamed(String verdict) {
    AtomicInteger refused = new AtomicInteger();
    world.imap.answerInstead(
        sent ->
            sent.contains("BODY.PEEK[]") && refused.incrementAndGet() > 0
                ? tag(sent)
                    + " "
                    + verdict
                    + " Request is throttled. Suggested Backoff Time: 600000 milliseconds\r\n"
                : null);
    IntStream.range(0, 5).forEach(n -> world.mail.deliver(Mails.lead("lead" + n)));
    world.start();
    eventually(
        () ->
            assertThat(world.waybill().mailboxes().statuses().get(0).trouble())
                .contains("throttled"));

    assertThat(world.waybill().mailboxes().statuses().get(0).unreadable()).isEmpty();
    assertThat(refused).hasValue(1);
    world.imap.answerInstead(sent -> null);
    world.restart();
    eventually(() -> assertThat(world.flowfinity.records()).hasSize(5));
  }

  @Test
  void thousandsOfUnreadableMessagesMakeNoOverlongCommand() {
    statesBeforeALastLead();
    String uids =
        IntStream.range(0, 3000).mapToObj(n -> "" + (100_000 + 2 * n)).collect(joining(","));
    world.imap.cut();
    world.store().db().change(sql -> sql.update("update mailbox_cursor set unreadable = ?", uids));
    world.imap.answerInstead(sent -> sent.length() > 8000 ? tag(sent) + " BAD too long\r\n" : null);
    world.imap.mend();
    world.restart();

    eventually(() -> assertThat(world.count("mailbox_cursor where unreadable = ''")).isOne());
  }

  @Test
  void aMailThatHasItsUidButDoesNotShowYetAtTheFirstStartIsTaken() {
    world.imap.edit(text -> text.replace("[UIDNEXT 1]", "[UIDNEXT 2]"));
    world.start();
    eventually(() -> assertThat(world.count("mailbox_cursor where not first_pass")).isOne());
    world.mail.deliver(Mails.lead("late"));

    assertThat(awaitLead("late").path("LastName").asText()).isEqualTo("late");
  }
}
