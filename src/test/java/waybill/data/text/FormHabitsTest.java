package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.mail.MessagingException;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Database;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

/**
 * What form tools and mail programs really send, through the shipped route. The texts are made up,
 * and their outcomes model-labelled.
 */
@OneDatabase
class FormHabitsTest {
  @AutoClose private final InProcess world = new InProcess();

  /** The record's four values, or the cause of the hold. */
  private String outcome(String name, String text) {
    Payload mail =
        new Payload(
            Payload.Form.BYTES,
            MimeParser.TYPE,
            Mails.mail(name, text.replace("; ", "\n")).getBytes(UTF_8),
            "{\"messageId\":\"" + name + "\"}");
    int before = world.flowfinity.calls().size();
    long run =
        Database.await(
                world
                    .store()
                    .queue()
                    .start(
                        new NewRun(
                            RunOrigin.of(name, world.clock.instant()),
                            new NewStep("lead-form", mail))))
            .id();
    world.settle();
    return world.flowfinity.calls().size() == before
        ? world.run(run).cause()
        : Stream.of("FirstName", "LastName", "BusinessPhone", "Company")
            .map(field -> world.flowfinity.calls().get(before).json().path(field).asText(""))
            .collect(joining("|"));
  }

  @Test
  void eachGivesTheRightRecordOrTheTrueCause() {
    world.set("lead.form-subject", "Form");
    world.start();
    String ada = "First name: Ada; Last name: Quill; ";
    String[] cases = {
      "Name: Ada van Quill; Email: a@example.org; Mobile: 555 0102; Business name: Ink",
      "Ada|van Quill|555 0102|Ink",
      "Name: Quill, Ada; Phone: 1; Mobile: 2",
      "Ada|Quill|1|",
      "Name: Cher; Phone: ; Mobile: 2",
      "Cher||2|",
      "Name: Ada; Surname: Quill; Phone: 1",
      "Ada|Quill|1|",
      "Name: Ada Quill; Surname: Quill; Phone: 1",
      "Ada|Quill|1|",
      "First name: Ada; Name: Quill; Phone: 1",
      "the form has the label Name but not Last name",
      "From: Ada Quill <a@example.org>; Subject: Hi; ; Message Body:; See this.; ; ---------- Forwarded message ---------; From: Ivo <i@example.org>; Date: Monday; Subject: Offer; ; Is this of use?",
      "Ada|Quill||",
      "From: Ada Quill <a@example.org>; Subject: Hi; ; Message Body:; Call me.; ; -- ; This is a notification",
      "Ada|Quill||",
      ada + "Phone: 555 0102; ada@example.org; Company: Ink; on",
      "Ada|Quill|555 0102|Ink",
      ada + "Company: Ink; Phone: 555 0102; Privacy accepted",
      "Ada|Quill|555 0102|Ink",
      ada + "Company: Ink; Please call me next week.",
      "Ada|Quill||Ink",
      ada + "Company: Ink; Newsletter",
      "the line 'Newsletter' has no label, and may or may not belong to Company",
      ada + "Company: [your-company]",
      "the form has not filled in its placeholder [your-company] under Company",
      ada + "Phone: [field id=\"phone\"]",
      "the form has not filled in its placeholder",
      "First name: Nora<br />; Last name: O&#039;Dea; Company: Bolt &amp;Nut, R&D [UK]",
      "Nora|O'Dea||Bolt &Nut, R&D [UK]"
    };
    for (int at = 0; at < cases.length; at += 2) {
      String got = outcome("m" + at, cases[at]);
      assertThat(
              cases[at + 1].contains("|")
                  ? got
                  : got.substring(0, Math.min(got.length(), cases[at + 1].length())))
          .as(cases[at])
          .isEqualTo(cases[at + 1]);
    }
  }

  @Test
  void eachAttachmentHasANameOfItsOwn() throws MessagingException, IOException {
    String parts =
        Stream.of("; filename=scan.pdf", "; filename=SCAN.pdf", "", "", "; filename=\"März.pdf\"")
            .map(
                name ->
                    "--b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment"
                        + name
                        + "\r\n\r\nx\r\n")
            .collect(joining());

    assertThat(
            Attachments.in(
                Mails.mail("m", parts + "--b--", "Content-Type: multipart/mixed; boundary=b")
                    .getBytes(UTF_8)))
        .extracting(file -> file.get("name"))
        .containsExactly(
            "scan.pdf", "SCAN (2).pdf", "attachment.pdf", "attachment (2).pdf", "März.pdf");
  }
}
