package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.of;
import static waybill.testing.Mails.mail;

import java.nio.charset.Charset;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.durable.Hold;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

/** The expected outcomes are model-labelled. */
@OneDatabase
class JsonInMailTest {
  static final ExpectedFields FIELDS =
      new ExpectedFields(List.of("First", "Last", "Phone", "Company"));

  private static final String ANA = "{\"First\": \"Ana\", \"Company\": \"Kite Ltd\"}";
  private static final String OLD = "{\"First\": \"Old\"}";
  private static final String RE = "Subject: RE: " + Mails.SUBJECT;
  private static final String HTML = "Content-Type: text/html";
  private static final String PAD =
      "{\"Last\": \"Featherstonehaugh-Cholmondeley\", \"Phone\": \"1\", ";

  private static String plain(String body, String... headers) {
    return mail("m", body, headers);
  }

  private static String parts(String subtype, String... parts) {
    String body =
        Stream.of(parts).map(part -> "--" + subtype + "\r\n" + part + "\r\n").collect(joining());
    return plain(
        body + "--" + subtype + "--",
        "Content-Type: multipart/" + subtype + "; boundary=" + subtype);
  }

  private static String encoded(String company, String charset, String label) {
    byte[] bytes = ("{\"Company\": \"" + company + "\"}").getBytes(Charset.forName(charset));
    return plain(
        Base64.getMimeEncoder().encodeToString(bytes),
        "Content-Type: text/plain; charset=" + label,
        "Content-Transfer-Encoding: base64");
  }

  static Stream<Arguments> typed() {
    return Stream.of(
        of("apostrophe in single quotes", plain("{'Company':'O'Neil's', 'First':'A'}"), "O'Neil's"),
        of("curly single quotes", plain("{‘Company’:‘O’Neil’, ‘First’:‘A’}"), "O’Neil"),
        of("German quotes", plain("{„Company“: „Kite“}"), "Kite"),
        of("French quotes", plain("{«\u00A0Company\u00A0»: «\u00A0Kite\u00A0»}"), "Kite"),
        of("a further key beside its field", plain("{'Company':'Kite', 'CompanyId':7}"), "Kite"),
        of("half autocorrected", plain("{\"Company”: “Kite\"}"), "Kite"),
        of(
            "curly quotes inside valid JSON",
            plain("{\"Company\": \"The “Best”, “Inc”\"}"),
            "The “Best”, “Inc”"),
        of("bare keys, case, trailing comma", plain("{COMPANY: \"Kite\",}"), "Kite"),
        of(
            "a long number",
            plain("{\"Company\": 123456789012345678901234567890}"),
            "123456789012345678901234567890"),
        of("a decimal", plain("{\"Company\": 12.50}"), "12.50"),
        of("a leading zero", plain("{\"Company\": 0049301}"), "0049301"),
        of("a leading plus", plain("{\"Company\": +49 30 1, \"First\": \"A\"}"), "+49 30 1"),
        of(
            "invisible characters",
            plain("\uFEFF{\u200B\"Com\u00ADpany\":\u00A0\"\u202AKite\u00A0Ltd\u202C\"}"),
            "Kite Ltd"),
        of("a joiner that matters", plain("{\"Company\": \"می\u200Cخواهم\"}"), "می\u200Cخواهم"),
        of(
            "prose around it",
            plain("NOTICE {Corp}: don't {a: b}\n" + ANA + "\n-- \n:-} {\"id\": 1}"),
            "Kite Ltd"),
        of("a list of one", plain("[" + ANA + "]"), "Kite Ltd"),
        of("a comment", plain("{\n \"Company\": \"http://kite\" // it's new\n}"), "http://kite"));
  }

  static Stream<Arguments> encodings() {
    return Stream.of(
        of(
            "Latin-1 means Windows-1252",
            encoded("€ “Zoë”", "windows-1252", "ISO-8859-1"),
            "€ “Zoë”"),
        of("GB2312 means GB18030", encoded("镕基", "GB18030", "gb2312"), "镕基"),
        of("Outlook's Korean", encoded("똠방각하", "x-windows-949", "ks_c_5601-1987"), "똠방각하"),
        of("Shift_JIS with vendor signs", encoded("㈱髙橋", "windows-31j", "Shift_JIS"), "㈱髙橋"),
        of("UTF-16", encoded("Łódź", "UTF-16", "utf-16"), "Łódź"),
        of("undeclared is UTF-8", plain("{'Company':'Łódź'}", "Content-Type:"), "Łódź"),
        of(
            "quoted-printable",
            plain("{'Company':'Zo=C3=\r\n=AB'}", "Content-Transfer-Encoding: quoted-printable"),
            "Zoë"),
        of(
            "flowed",
            plain("{'Company':'Kite \r\nLtd'}", "Content-Type: text/plain; format=flowed"),
            "Kite Ltd"));
  }

  static Stream<Arguments> sent() {
    return Stream.of(
        of(
            "flowed with delsp",
            plain("{'Company':'Ki \r\nte'}", "Content-Type: text/plain; format=flowed; delsp=yes"),
            "Kite"),
        of("hard-wrapped", plain(PAD + "\"Company\": \"Kite\r\nand Sons\"}"), "Kite and Sons"),
        of(
            "a text file of no type",
            parts(
                "mixed",
                "\r\nHello",
                "Content-Type: application/octet-stream; name=a.txt\r\n\r\n" + ANA),
            "Kite Ltd"),
        of(
            "HTML",
            plain(
                "<style>p {\"a\":1}</style><p>{&quot;Company&quot;:<o:p></o:p><br>\"<b>K</b>ite &amp;\n Co\"}",
                HTML),
            "Kite & Co"),
        of(
            "HTML beside marked-up text",
            parts(
                "alternative",
                "\r\n{'Company':'*Kite*'}",
                HTML + "\r\n\r\n{'Company':'<b>Kite</b>'}"),
            "Kite"),
        of(
            "text beside HTML without it",
            parts("alternative", "\r\n" + ANA, HTML + "\r\n\r\n<p>See the text"),
            "Kite Ltd"),
        of(
            "text beside unescaped HTML",
            parts(
                "alternative", "\r\n{'Company':'K <Ltd>'}", HTML + "\r\n\r\n{'Company':'K <Ltd>'}"),
            "K <Ltd>"),
        of(
            "signed",
            parts("signed", "\r\n" + ANA, "Content-Type: application/pkcs7-signature\r\n\r\nx"),
            "Kite Ltd"),
        of(
            "attached",
            parts(
                "mixed",
                "\r\nHello",
                "Content-Type: application/octet-stream; name=my lead.JSON\r\n\r\n" + ANA),
            "Kite Ltd"),
        of(
            "in the text and attached",
            parts("mixed", "\r\n" + ANA, "Content-Type: application/json\r\n\r\n" + ANA),
            "Kite Ltd"));
  }

  static Stream<Arguments> links() {
    return Stream.of(
        of(
            "Outlook's link",
            plain("{'Company':'kite.example<https://safe.example/?u=1>'}"),
            "kite.example"),
        of(
            "Gmail's link",
            plain("{'Company':'kite.example <http://kite.example>'}"),
            "kite.example"),
        of("a filter's link", plain("{'Company':'kite.example [kite.example]'}"), "kite.example"),
        of(
            "a converter's link",
            plain("{'Company':'See kite.example (https://kite.example/)'}"),
            "See kite.example"),
        of(
            "a Markdown link",
            plain("{'Company':'[kite.example](http://kite.example)'}"),
            "kite.example"),
        of(
            "a wrapped link",
            plain("{'Company':'kite.example\r\n<http://kite.example>'}"),
            "kite.example"),
        of(
            "brackets that were typed",
            plain("{'Company':'Kite (Kite) k.example (uk)'}"),
            "Kite (Kite) k.example (uk)"),
        of(
            "a link that was typed",
            plain("{'Company':'Kite <http://other.example>'}"),
            "Kite <http://other.example>"));
  }

  static Stream<Arguments> conversations() {
    return Stream.of(
        of(
            "new in a reply without a quotation",
            plain("Hello,\n" + ANA + "\n-- \na@example.org", RE),
            "Kite Ltd"),
        of(
            "new under a banner in a reply",
            plain("*** External ***\n" + ANA + "\n\nFrom: A\n\n" + OLD, RE),
            "Kite Ltd"),
        of(
            "forwarded as a quotation",
            plain("Begin forwarded message:\n\n> " + ANA, "Subject: Fwd: x", "In-Reply-To: <a@b>"),
            "Kite Ltd"),
        of(
            "forwarded as an attachment",
            parts("mixed", "\r\nSee this", "Content-Type: message/rfc822\r\n\r\n" + plain(ANA)),
            "Kite Ltd"),
        of(
            "new above a quotation",
            plain(ANA + "\n\nFrom: A\nSent: Monday\n\n" + OLD, RE),
            "Kite Ltd"),
        of(
            "new below a quotation",
            plain("On Monday a@example.org wrote:\n> " + OLD + "\n\n" + ANA, RE),
            "Kite Ltd"),
        of(
            "new in a reply, one key to a line",
            plain("{\nFirst: 'A',\nLast: 'B',\nCompany: 'Kite'\n}\n> " + OLD, RE),
            "Kite"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"typed", "encodings", "sent", "links", "conversations"})
  void findsTheLead(String kind, String mail, String company) {
    assertThat(JsonInMail.find(mail.getBytes(UTF_8), FIELDS).get("Company").textValue())
        .isEqualTo(company);
  }

  static Stream<Arguments> doubtful() {
    String nested = "\r\n" + ANA;
    for (int depth = 0; depth < 25; depth++) {
      nested =
          "Content-Type: multipart/mixed; boundary=b%dx\r\n\r\n--b%<dx\r\n%s\r\n--b%1$dx--"
              .formatted(depth, nested);
    }
    return Stream.of(
        of(plain("Please call Ana."), "no JSON"),
        of(plain(ANA + " or " + OLD), "more than one"),
        of(plain("[" + ANA + ", {\"Fir"), "cut off"),
        of(plain("{\"First\": \"A\", \"Last\": \"B"), "cut off"),
        of(plain("{\"First\": \"A\"}, \"Last\": \"B\"}"), "goes on after"),
        of(plain("{\"First\": \"A\" \"Last\": \"B\"}"), "cannot be read near"),
        of(plain("{\"First\": \"A\", \"first\": \"B\"}"), "key First more than once"),
        of(plain("{\"total\": 1}"), "none of the fields First, Last, Phone, Company"),
        of(plain("{\"lead\": " + ANA + "}"), "none of the fields"),
        of(plain("{\"First\": \"\", \"Last\": null}"), "all empty"),
        of(plain("{'first_name':'A', 'Company':'K'}"), "key first_name but not First"),
        of(plain("{'First':'A', 'Telephone':1}"), "key Telephone but not Phone"),
        of(plain("Thanks-------- Original message --------From: A " + OLD, RE), "only quotes"),
        of(plain("Thanks\n>>> A <a@example.org> 1/5/2026 >>>\n" + OLD, RE), "only quotes"),
        of(
            plain("Thanks\n---- On 5 Jan A <a@example.org> wrote ---\n" + OLD + "\n> Hi", RE),
            "only quotes"),
        of(plain("Thanks\n\n| " + OLD, RE), "only quotes"),
        of(plain("Kiitos\n\nA kirjoitti 5.1.2026 klo 9.00\n" + OLD, RE), "only quotes"),
        of(plain("Thanks\n##- Reply above this line -##\n" + OLD, RE), "only quotes"),
        of(plain("Thanks\n\nFrom: A\n\n" + OLD, "References: <a@b>"), "only quotes"),
        of(plain("From: A\nSubject: RE: x\n\nThanks\n> " + OLD, "Subject: FW: x"), "only quotes"),
        of(plain("{\"First\": [\"A\", \"B\"]}"), "field First in the JSON must be text"),
        of(
            plain("{\"First\": \"A\", \"x\": " + "[".repeat(60) + "]".repeat(60) + "}"),
            "nested more than 50"),
        of(nested, "nested more than 20"),
        of(plain(PAD + "\"Company\": \"Amalgam\r\nated\"}"), "may have split a word"),
        of(plain("{\"Company\": \"株式\r\n会社\"}"), "may have split a word"),
        of(encoded("Zoë", "ISO-8859-1", "utf-8"), "character set"),
        of(encoded("Zoë", "ISO-8859-1", "us-ascii"), "character set"),
        of(encoded("Kite", "UTF-8", "x-unheard-of"), "x-unheard-of"),
        of(plain("{'Company':'Zo\uFFFD'}"), "were lost"),
        of(plain("{'Company':'Kite <Ltd>'}", HTML), "were lost"),
        of(parts("alternative", "\r\n" + ANA, HTML + "\r\n\r\n" + OLD), "different JSON"),
        of(
            parts("mixed", "\r\n", "Content-Type: application/ms-tnef; name=winmail.dat\r\n\r\nx"),
            "winmail.dat"),
        of(plain("x", "Content-Type: application/pkcs7-mime"), "encrypted"),
        of(plain("no boundary here", "Content-Type: multipart/mixed; boundary=b"), "JSON"),
        of(plain("Thanks\n> " + OLD, RE), "only quotes"),
        of(plain("Thanks\n-----Original Message-----\n" + OLD, RE), "only quotes"),
        of(plain("Danke\n\nVon: A\nGesendet: Montag\n\n" + OLD, "Subject: AW: x"), "only quotes"),
        of(plain("Thanks\nOn Monday, A wrote:\n" + OLD, "In-Reply-To: <a@b>"), "only quotes"),
        of(plain("Thanks<blockquote type=cite>" + OLD + "</blockquote>", RE, HTML), "only quotes"),
        of(
            plain("Thanks<hr><div id=divRplyFwdMsg>A</div><div>" + OLD + "</div>", RE, HTML),
            "only quotes"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("doubtful")
  void holdsWithTheCause(String mail, String cause) {
    assertThatThrownBy(() -> JsonInMail.find(mail.getBytes(UTF_8), FIELDS))
        .isInstanceOf(Hold.class)
        .hasMessageContaining(cause);
  }
}
