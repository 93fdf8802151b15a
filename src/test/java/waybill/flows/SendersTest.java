package waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.Patience.eventually;

import jakarta.mail.MessagingException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunRestarter;
import waybill.testing.InProcess;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Sheets;
import waybill.testing.World;

/** The shipped flows for forms and sheets, and what their senders hear. */
class SendersTest {
  private static final String SENDER = "sender@example.org";
  private static final String FORM = "Q&A + 100% 'form'";
  private static final String SHEET =
      "Company;Last name;First name;Phone\nInk;Lee;Ann;0171\nInk;Lee;Jr;Bob;0172\nInk;Roth;Eva;0173\n";

  @AutoClose private final InProcess world = new InProcess();

  private void start(String replies) {
    world.set(
        "lead.form-subject",
        FORM,
        "lead.sheet-subject",
        "Fair",
        "lead.replies",
        replies,
        "imap.allowed-senders",
        "example.org");
    world.start();
  }

  private void deliver(String flow, String mail) {
    int before = world.runs(flow).size();
    world.mail.deliver(mail);
    eventually(() -> assertThat(world.runs(flow)).hasSizeGreaterThan(before));
    world.settle();
  }

  private List<String> replies() {
    return world.mail.sentTo(SENDER).stream().map(MailServer.Sent::text).toList();
  }

  private static String sheet(String name, String csv) {
    return Sheets.mail(name, "Fair", "Attached.", "leads.csv", csv.getBytes(UTF_8));
  }

  private void correct(long run, String json) {
    assertThat(
            world
                .store()
                .db()
                .<Boolean>write(
                    sql -> new RunRestarter(world.store()).restart(sql, run, Payload.json(json))))
        .isTrue();
    world.settle();
  }

  @Test
  void aFormBecomesARecordAndItsSenderGetsItsIdInTheThread() throws MessagingException {
    start("All");
    deliver(
        "lead-form",
        Mails.mail(
            "form",
            "First name: J=C3=BCrgen\nLast name: Roth",
            "Subject: " + FORM,
            "Content-Transfer-Encoding: quoted-printable",
            "Reply-To: visitor@example.net",
            "References: <first@example.org>"));

    assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("form"));
    assertThat(world.flowfinity.calls().get(0).json().path("FirstName").asText())
        .isEqualTo("Jürgen");
    assertThat(world.mail.recipients()).containsExactly(SENDER);
    MailServer.Sent reply = world.mail.sentTo(SENDER).get(0);
    assertThat(reply.subject() + "|" + reply.text())
        .startsWith("Re: " + FORM + "|Thank you. Your lead is now record 1 in");
    assertThat(
            List.of(
                reply.message().getHeader("In-Reply-To", ""),
                reply.message().getHeader("References", ""),
                reply.message().getHeader("Auto-Submitted", "")))
        .containsExactly(
            "<form@example.org>", "<first@example.org> <form@example.org>", "auto-replied");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lead", "lead-form"})
  void aHeldMailGetsOneReplyWhoseExampleWorksAndCanStillBeCorrected(String flow) {
    start("all");
    String subject = "Subject: " + (flow.equals("lead") ? Mails.SUBJECT : FORM);
    deliver(flow, Mails.mail("bad", "Hello?", subject));
    long held = world.runs(flow).get(0).id();
    world.retry(held);
    world.settle();
    correct(held, "{\"First\": \"Ivo\"}");
    assertThat(replies())
        .satisfiesExactly(
            refused ->
                assertThat(refused).startsWith("No record was made from your mail, because the"),
            mended -> assertThat(mended).contains("Please do not send it again"));

    deliver(
        flow, Mails.mail("example", replies().get(0).replaceFirst("(?s).*works:", ""), subject));
    assertThat(world.flowfinity.calls())
        .extracting(call -> call.json().path("FirstName").asText())
        .containsExactly("Ivo", "Ann");
  }

  @Test
  void noListRobotOrStrangerIsAnsweredAndALoopEnds() {
    start("problems");
    List<String> headers =
        List.of(
            "List-Id: <all.example.org>",
            "Precedence: bulk",
            "Auto-Submitted: auto-generated",
            "Return-Path: <>",
            "From: no-reply@example.org",
            "From: stranger@example.net",
            "Authentication-Results: mx; dmarc=fail");
    headers.forEach(
        header -> deliver("lead", Mails.mail("m" + headers.indexOf(header), "{oops", header)));
    deliver("lead", Mails.lead("good"));
    world.runs("lead").forEach(run -> world.retry(run.id()));
    world.settle();
    assertThat(world.mail.recipients()).containsOnly(World.OPERATOR);

    IntStream.range(0, 7)
        .forEach(
            n ->
                deliver(
                    "lead",
                    Mails.mail("ticket" + n, "Ticket " + n, "Subject: Re: " + Mails.SUBJECT)));
    assertThat(replies()).hasSize(5);
    IntStream.range(0, 7).forEach(n -> deliver("lead", Mails.mail("plain" + n, "Ticket " + n)));
    assertThat(replies()).hasSize(10);
    world.advance(Duration.ofHours(25));
    deliver("lead", Mails.mail("tomorrow", "Ticket"));
    assertThat(replies()).hasSize(11);
  }

  @ParameterizedTest
  @CsvSource({"none, 0", "problems, 1", "all, 1"})
  void eachRowIsALeadOfItsOwnABadOneIsHeldAloneAndTheSheetGetsOneSummary(
      String replies, int mails) {
    start(replies);
    world.mail.deliver(sheet("fair", SHEET));
    world.mail.deliver(sheet("fair", SHEET));
    eventually(() -> assertThat(world.runs("lead-sheet")).isNotEmpty());
    world.settle();
    String id = Mails.id("fair");
    assertThat(world.flowfinity.records()).containsOnlyKeys(id + "#2", id + "#4");
    assertThat(world.alertText()).contains(id + "#3: row 3: it has more cells");

    correct(world.runs("lead-bad-row").get(0).id(), "{\"First\": \"Bob\", \"Last\": \"Lee Jr\"}");

    assertThat(world.flowfinity.calls()).hasSize(3);
    assertThat(world.flowfinity.records()).containsKey(id + "#3");
    assertThat(replies())
        .filteredOn(text -> text.startsWith("Row 3 of your sheet has been put right"))
        .hasSize(mails);
    assertThat(replies())
        .filteredOn(text -> text.startsWith("Rows taken"))
        .hasSize(mails)
        .allSatisfy(
            text -> {
              assertThat(text)
                  .contains("Rows taken from your sheet: 2 of 3.", "Row 3: it has more cells");
              assertThat(text.contains("Row 4: record ")).isEqualTo(replies.equals("all"));
            });
  }

  @Test
  void aSummaryWaitsADayForFlowfinityAndASheetWithoutHeadingsIsAnswered() {
    start("all");
    world.store().db().change(sql -> world.store().pauses().pause(sql, "lead"));
    deliver("lead-sheet", sheet("fair", SHEET));
    deliver("lead-sheet", sheet("headless", SHEET.replace("Phone", "Fax")));
    world.advance(Duration.ofDays(1));

    assertThat(replies())
        .satisfiesExactly(
            text ->
                assertThat(text)
                    .contains(
                        "because the row of headings lacks Phone.",
                        "First name,Last name,Phone,Company"),
            text ->
                assertThat(text)
                    .contains("still on their way. Do not send them again:\nRow 2\nRow 4"));
  }

  @Test
  void repliesNeedAllowedSendersAndAKnownValue() {
    world.set("lead.replies", "yes");

    assertThatThrownBy(world::start)
        .hasMessageContaining("waybill.imap.allowed-senders is missing")
        .hasMessageContaining("waybill.lead.replies must be one of none, problems, all");
  }
}
