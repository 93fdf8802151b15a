package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.data.table.FieldLabels;
import waybill.durable.Hold;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

/**
 * Form mails in the layouts of the usual services. The texts are made up, and their outcomes
 * model-labelled.
 */
@OneDatabase
class FormReaderTest {
  static final FieldLabels LABELS =
      new FieldLabels(List.of("First=First name", "Last=Last name", "Phone", "Company", "Message"));
  private static final String LINES =
      "First name: Zoë\nLast name: Roth\nPhone: 030 555\nCompany: Roth: Bau & Holz";
  private static final String ZOE = "Zoë|Roth|030 555|Roth: Bau & Holz|";
  private static final String SIGNATURE = "Ivo Brandt\nPhone: 555 0103\nCompany: Brandt";
  private static final String HEADER =
      "From: Site <site@example.org>\nSent: Monday 10:30\nTo: ivo@example.org\nSubject: Contact form\n\n";

  /** The layout gets each label and value. */
  private static String fields(String layout) {
    return Stream.of(
            "First name=Zoë",
            "E-mail=z@example.org",
            "Last name=Roth",
            "Phone=030 555",
            "Company=Roth: Bau & Holz",
            "City=Ulm")
        .map(field -> layout.formatted((Object[]) field.split("=")))
        .collect(joining());
  }

  private static String text(String body, String... headers) {
    return Mails.mail("m", body, headers);
  }

  private static String html(String body) {
    return text(body.replace("& ", "&amp; "), "Content-Type: text/html; charset=utf-8");
  }

  private static String both(String plain, String html) {
    return text(
        "--b\nContent-Type: text/plain; charset=utf-8\n\n"
            + plain
            + "\n--b\nContent-Type: text/html; charset=utf-8\n\n"
            + html
            + "\n--b--",
        "Content-Type: multipart/alternative; boundary=b");
  }

  private static String read(String mail) {
    JsonNode form = FormReader.inMail(mail.getBytes(UTF_8), LABELS);
    return LABELS.fields().stream().map(field -> form.path(field).asText()).collect(joining("|"));
  }

  static Stream<Arguments> forms() {
    return Stream.concat(layouts(), habits());
  }

  private static Stream<Arguments> layouts() {
    String table =
        "<table>" + fields("<tr><td><strong>%s</strong></td><td><p>%s</p></td></tr>") + "</table>";
    return Stream.of(
        Arguments.of(
            "Contact Form 7",
            text(
                "From: Zoë <z@example.org>\nSubject: Hi\n"
                    + LINES
                    + "\n\nMessage:\nCall me.\n\nThanks\nZoë\n\n-- \nSent by a form\nPhone: 555 0100"),
            ZOE + "Call me.\n\nThanks\nZoë"),
        Arguments.of(
            "WPForms, plain",
            text(fields("--- %s ---\n\n%s\n\n") + "--- Message ---\n\n(empty)\n\n"),
            ZOE),
        Arguments.of(
            "WPForms",
            html(
                "<h1>Site</h1><table>"
                    + fields("<tr><td><strong>%s</strong></td></tr><tr><td>%s</td></tr>")
                    + "</table><p>Sent from Site</p>"),
            ZOE),
        Arguments.of(
            "Gravity Forms",
            html(
                "<table><tr><td><table>"
                    + fields(
                        "<tr><td colspan=2><font><strong>%s</strong></font></td></tr><tr><td>&nbsp;</td><td><font>%s</font></td></tr>")
                    + "</table></td></tr></table>"),
            ZOE),
        Arguments.of("Gravity Forms, plain", text(fields("%s: %s\n\n")), ZOE),
        Arguments.of(
            "Wix",
            text(
                "A visitor has sent a form\n\nSummary:\n\n"
                    + fields("%s:\n\n%s\n\n")
                    + "View Submissions"),
            ZOE),
        Arguments.of("Wix, older", html(fields("<div><span>%s :</span> <b>%s</b></div>")), ZOE),
        Arguments.of(
            "Formspree",
            text(
                "A new submission. --\n\nThey wrote:\n\n"
                    + fields("%s\n%s\n\n").replace("First name", "first_name")
                    + "Submitted 10:30"),
            ZOE),
        Arguments.of("two columns", html(table + "<p>Example Inc<br>Phone: 555 0100</p>"), ZOE),
        Arguments.of("bold beside", html("<p>" + fields("<b>%s *:</b>&nbsp;%s<br>") + "</p>"), ZOE),
        Arguments.of("bold, as Gmail makes it plain", text(fields("*%s:* %s\n")), ZOE),
        Arguments.of("both renderings", both(fields("%s\t%s\n"), table), ZOE));
  }

  private static Stream<Arguments> habits() {
    return Stream.of(
        Arguments.of(
            "case and spacing",
            text(
                "  FIRST  NAME :Zoë\n- lastname:\u00A0Roth \nPhone (optional): 030 555<tel:030555>\nCompany：Roth: Bau & Holz"),
            ZOE),
        Arguments.of(
            "empty values",
            text(
                "First name: Zoë\nLast name:\nPhone:\nE-mail: z@example.org\nCompany:\n\nOur site thanks you"),
            "Zoë||||"),
        Arguments.of(
            "empty cells",
            html(
                "<table><tr><td>First name<td>Zoë<tr><td>Phone<td><tr><td>Company<td>A<br>B<tr><td>Last name<td>&nbsp;</table>Bye"),
            "Zoë|||A\nB|"),
        Arguments.of(
            "a wrapped line",
            text(
                "First name: Zoë\nCompany: Roth "
                    + "und Söhne ".repeat(5)
                    + "Holz\nBau\nLast name: Roth\nKind regards\n"
                    + SIGNATURE.replace("Phone", "Mobile")),
            "Zoë|Roth||Roth " + "und Söhne ".repeat(5) + "Holz\nBau|"),
        Arguments.of(
            "a value like a closing",
            text("Last name:\n\nBest\n\nFirst name:\n\nZoë"),
            "Zoë|Best|||"),
        Arguments.of(
            "a value like a label",
            text("Contact by:\nPhone\n\nFirst name:\nZoë\n\nPhone:\n5"),
            "Zoë||5||"),
        Arguments.of(
            "a subject like a prefix",
            text(
                "First name: Zoë\nLast name: Roth\nPhone: 030 555\nCompany: Roth: Bau & Holz\nTime: 10:30",
                "Subject: Contact form: Zoë"),
            ZOE),
        Arguments.of(
            "a reply's own form",
            text(
                LINES
                    + "\n\nOn Monday, Ivo wrote:\n> "
                    + LINES.replace("Zoë", "Old").replace("\n", "\n> "),
                "Subject: Re: Contact form"),
            ZOE),
        Arguments.of(
            "a forward",
            text("See below.\n" + SIGNATURE + "\n\n" + HEADER + LINES, "Subject: FW: Contact form"),
            ZOE));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("forms")
  void reads(String layout, String mail, String values) {
    assertThat(read(mail)).as(layout).isEqualTo(values);
  }

  static Stream<Arguments> holds() {
    return Stream.of(
        Arguments.of(
            text("Is this in use?\n\n" + SIGNATURE),
            "there is no form with the labels First name, Last name"),
        Arguments.of(
            text(LINES + "\nMessage: Hello\n\nPhone: 999"), "the label Phone more than once"),
        Arguments.of(
            html(
                "<table>"
                    + fields("<tr><td>%s<td>%s")
                    + "<tr><td>Comment<td>Hi<br>Phone: 999</table>"),
            "the label Phone more than once"),
        Arguments.of(
            text(LINES + "\n-- \nSite\n\n" + LINES.replace("Zoë", "Ann")),
            "the label First name more than once"),
        Arguments.of(
            text("First name: Zoë\nLast name: Roth\n\n-- \n" + SIGNATURE),
            "to the form or to a signature"),
        Arguments.of(
            text(LINES.replace("Phone", "Phone (work)")),
            "has the label Phone (work) but not Phone"),
        Arguments.of(text("First name:\nLast name:\nPhone:"), "are all empty"),
        Arguments.of(
            text("Thanks!\n\n" + HEADER + LINES, "Subject: Re: Contact form"),
            "only quotes the form"),
        Arguments.of(text("Thanks!\n\n> " + LINES.replace("\n", "\n> ")), "only quotes the form"),
        Arguments.of(
            text(
                "First name: A\nLast name: B\nEmail: a@example.org\nCity: Ulm\nZip: 1\nPhone: 5",
                "Subject: Re: Contact form"),
            "looks like an earlier mail"),
        Arguments.of(
            text(
                HEADER + LINES + "\n\n" + HEADER + LINES.replace("Zoë", "Ann"),
                "Subject: Fwd: Contact form"),
            "more than one form"),
        Arguments.of(
            both(LINES, "<p>" + LINES.replace("Zoë", "Ann").replace("\n", "<br>")),
            "have different forms"),
        Arguments.of(
            text(LINES, "Content-Type: text/plain; charset=unknown-9"), "which is unknown"),
        Arguments.of(text(LINES.replace("ë", "\uFFFD")), "characters under First name were lost"),
        Arguments.of(
            text("First name\nZoë\nLast name\nRoth\n\nPhone\n5"),
            "Last name stands where the value of First name should be"),
        Arguments.of(html("<td" + "Phone:".repeat(1000)), "a tag has no end"),
        Arguments.of(text("a\n".repeat(20_001)), "which no form is"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("holds")
  void holdsWithTheCause(String mail, String cause) {
    assertThatThrownBy(() -> read(mail)).isInstanceOf(Hold.class).hasMessageContaining(cause);
  }
}
