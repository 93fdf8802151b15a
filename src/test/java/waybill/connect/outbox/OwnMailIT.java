package waybill.connect.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.Part;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.data.text.MimeParser;
import waybill.testing.Mails;
import waybill.testing.Manual;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Sheets;

/** What an integrator's routes read of a mail and send back, and the commands on a sheet. */
class OwnMailIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void theManualsLeadWithItsPhotoAndItsReceipt() throws Exception {
    Receiver crm = world.own(new Receiver(Clock.systemUTC()));
    world.set("crm.url", crm.url());
    world.route("visit.camel.yaml", Manual.example("reading.md", "visit"));
    world.route("receipt.camel.yaml", Manual.example("replies.md", "receipt"));
    world.mail.deliver(
        Sheets.mail(
            "visit",
            "Visit",
            "{'First': 'Ann', 'Last': 'Lee'}",
            "card.jpg",
            "a photo".getBytes(UTF_8)));
    world.mail.deliver(
        "Reply-To: Ann <ann@example.net>\r\n"
            + Sheets.mail(
                "order",
                "Order",
                "Two <b>boxes</b> & {page}\r\nsoon\r\n\r\n> earlier",
                "\"=?UTF-8?Q?Bestellung_f=C3=BCr_Zo=C3=AB.txt?=\"",
                "one\ntwo".getBytes(UTF_8)));
    world.start();

    eventually(
        () ->
            assertThat(crm.calls())
                .extracting(call -> call.path() + " " + call.body())
                .containsExactly(
                    "/leads/visit%40example.org {\"First\":\"Ann\",\"Last\":\"Lee\"}",
                    "/leads/visit%40example.org/card.jpg a photo"));
    eventually(() -> assertThat(world.mail.sentTo("sales@example.com")).hasSize(1));
    eventually(() -> assertThat(world.mail.sentTo("ann@example.net")).hasSize(1));
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    world.mail.sentTo("ann@example.net").get(0).message().writeTo(raw);
    MimeMessage receipt = MimeParser.parse(raw.toByteArray());
    List<Part> parts = MimeParser.leaves(receipt);
    assertThat(receipt.getSubject() + receipt.getHeader("In-Reply-To", ""))
        .isEqualTo("Re: Order<order@example.org>");
    assertThat(parts)
        .extracting(MimeParser::typeOf)
        .containsExactly("text/plain", "text/html", "application/octet-stream");
    assertThat(parts.get(1).getContent().toString())
        .contains("<blockquote>Two &lt;b&gt;boxes&lt;/b&gt; &amp; {page}<br>soon</blockquote>");
    assertThat(parts.get(2).getFileName()).isEqualTo("Bestellung für Zoë.txt");
    assertThat(parts.get(2).getInputStream()).hasContent("one\ntwo");
  }

  @Test
  void tryShowsEveryRowsRequestOfAWorkbookAndOfAForm() throws IOException {
    world.set("lead.sheet-subject", "Fair", "lead.form-subject", "Contact");
    byte[] workbook =
        Sheets.workbook(
            "00000",
            Sheets.row(1, "First name", "Last name", "Phone", "Company")
                + Sheets.row(2, "Ann", "Lee", "<c s='1'><v>1067</v></c>")
                + Sheets.row(3, "Total")
                + Sheets.row(4, "Eva", "Roth"));
    Files.writeString(
        world.folder.resolve("sheet.eml"), Sheets.mail("fair", "Fair", "", "leads.xlsx", workbook));
    Files.writeString(
        world.folder.resolve("form.eml"),
        Mails.mail(
            "form",
            "<table><tr><th>First name<td>Ivo<tr><th>Surname<td>Brandt",
            "Subject: Contact",
            "Content-Type: text/html"));

    assertThat(List.of(world.exitOf("try", "sheet.eml"), world.exitOf("try", "form.eml")))
        .as(world::log)
        .containsExactly(1, 0);
    assertThat(world.log())
        .contains(
            "\"BusinessPhone\":\"01067\"",
            "held: row 3: it has only one value",
            "\"FirstName\":\"Eva\"",
            "\"LastName\":\"Brandt\"");
    assertThat(world.flowfinity.calls()).isEmpty();
  }
}
