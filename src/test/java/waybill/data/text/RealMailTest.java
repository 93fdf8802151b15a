package waybill.data.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.of;
import static waybill.testing.Mails.mail;

import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.durable.Hold;
import waybill.testing.OneDatabase;

/** Habits of real mailers and gateways. The expected outcomes are model-labelled. */
@OneDatabase
class RealMailTest {
  private static final String LEAD = "{\"Company\": \"Kite\"}";
  private static final String QUOTED =
      "Thanks\n\nNuo: A <a@example.org>\nLaikas: 5.1.2026 9:00\nKam: B\nTema: x\n\n" + LEAD;
  private static final String REFERS = "In-Reply-To: <a@example.org>";
  private static final String HTML = "Content-Type: text/html";
  private static final String RULE = "_".repeat(32) + "\n";
  private static final String SAFE = "https://eur03.safelinks.protection.outlook.com/?url=";

  private static byte[] latin(String body, String... headers) {
    return mail("m", body, headers).getBytes(ISO_8859_1);
  }

  private static byte[] company(String value) {
    return latin("{\"Company\": \"" + value + "\"}");
  }

  private static byte[] withFile(String body, String type, byte[] file) {
    return latin(
        "--b\r\n\r\n%s\r\n--b\r\nContent-Type: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s\r\n--b--"
            .formatted(body, type, Base64.getMimeEncoder().encodeToString(file)),
        "Content-Type: multipart/mixed; boundary=b");
  }

  static Stream<Arguments> links() {
    return Stream.of(
        of(
            company(SAFE + "https%3A%2F%2Fk.example%2Fa+b%3Fc%3D%2520&data=05%7C&reserved=0"),
            "https://k.example/a+b?c=%20"),
        of(
            company("See " + SAFE + "http%3A%2F%2Fk.example&data=1&reserved=0."),
            "See http://k.example."),
        of(
            company("https://urldefense.proofpoint.com/v1/url?u=http://k.example/a%3Fb&k=1"),
            "http://k.example/a?b"),
        of(
            company("https://urldefense.proofpoint.com/v2/url?u=https-3A__k.example_a-2Db&d=x&e="),
            "https://k.example/a-b"),
        of(
            company(
                "https://urldefense.com/v3/__https://k.example/a*2Fb*top__;JSM!!x!y$ [k[.]example]"),
            "https://k.example/a%2Fb#top"),
        of(
            company("https://urldefense.com/v3/__https://k.example/?q=**Ab__;Kys!!x$"),
            "https://k.example/?q=++b"),
        of(
            company(
                SAFE
                    + "https%3A%2F%2Furldefense.com%2Fv3%2F__http%3A%2F%2Fk.example__%3B!!x%24&data=1"),
            "http://k.example"),
        of(
            company("https://k.example/?url=http%3A%2F%2Fb.example&a=1"),
            "https://k.example/?url=http%3A%2F%2Fb.example&a=1"));
  }

  static Stream<Arguments> texts() {
    return Stream.of(
        of(latin(LEAD + "\n-- \n© Kite"), "Kite"),
        of(latin(LEAD, "Content-Transfer-Encoding: 7-bit"), "Kite"),
        of(latin("<meta charset=iso-8859-1>{'Company':'Zoë \u0080'}", HTML), "Zoë €"),
        of(mail("m", "<meta charset=utf-16>{'Company':'Zoë'}", HTML).getBytes(UTF_8), "Zoë"),
        of(
            withFile("", "application/json; name=a.json", "{'Company':'Zoë'}".getBytes(UTF_16)),
            "Zoë"),
        of(
            withFile(
                "",
                "text/plain; charset=iso-8859-1; name=a.txt",
                "\uFEFF{'Company':'Zoë'}".getBytes(UTF_8)),
            "Zoë"),
        of(withFile(LEAD, "text/plain; name=a.txt", "Grüße".getBytes(ISO_8859_1)), "Kite"),
        of(
            withFile(LEAD, "text/plain; charset=x-odd; name=a.txt", "Notes".getBytes(UTF_8)),
            "Kite"),
        of(withFile(LEAD, "text/plain; name=a.txt", new byte[5 << 20]), "Kite"),
        of(
            withFile(LEAD, "application/json; name=log.json", "{\"level\": \"in".getBytes(UTF_8)),
            "Kite"));
  }

  static Stream<Arguments> conversations() {
    return Stream.of(
        of(latin(QUOTED, "Subject: Videresend: x", REFERS), "Kite"),
        of(latin(QUOTED, "Subject: EXT: [Note: outside] FW: x", REFERS), "Kite"),
        of(
            latin(LEAD + "\n\n" + QUOTED.replace("Kite", "Old"), "Subject: VS: VL: x", REFERS),
            "Kite"),
        of(latin("Name: A\nMail: a@example.org\nSent: 9:00\n" + LEAD, "Subject: Lead: x"), "Kite"),
        of(latin(RULE + "CAUTION: from outside.\nDo not click.\n" + RULE + LEAD, REFERS), "Kite"),
        of(latin("[You don't often get email from a@example.org.]\n\n" + LEAD, REFERS), "Kite"),
        of(latin("Here:<blockquote>" + LEAD + "</blockquote>", HTML), "Kite"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource({"links", "texts", "conversations"})
  void findsTheLead(byte[] mail, String company) {
    assertThat(JsonInMail.find(mail, JsonInMailTest.FIELDS).get("Company").textValue())
        .isEqualTo(company);
  }

  static Stream<Arguments> doubtful() {
    return Stream.of(
        of(latin(QUOTED, "Subject: VS: VL: x", REFERS), "only quotes"),
        of(latin(QUOTED, "Subject: VS: x"), "only quotes"),
        of(latin(QUOTED, "Subject: Ats.: FW: x"), "only quotes"),
        of(latin(QUOTED, "Subject: Jibu: FW: x"), "only quotes"),
        of(latin(QUOTED, "Subject: Jibu: x"), "only quotes"),
        of(
            latin("From: A\nSubject: Jibu: FW: x\n\n" + QUOTED, "Subject: FW: Jibu: FW: x"),
            "only quotes"),
        of(latin("Thanks\n-----Original Message-----\nFrom: A\n\n" + LEAD), "only quotes"),
        of(latin("CAUTION: from outside.\n" + RULE + LEAD, REFERS), "only quotes"),
        of(latin("On Monday, A wrote:<blockquote>" + LEAD + "</blockquote>", HTML), "only quotes"),
        of(latin("Thanks<blockquote>" + LEAD + "</blockquote>", HTML, REFERS), "only quotes"),
        of(latin("{'Company':'Kite', 'Fírst':'A'}"), "were lost"),
        of(latin("{\u0093First\u0094: \u0093A\u0094}\n\n" + LEAD), "were lost"),
        of(
            withFile(LEAD, "text/plain; name=a.txt", "{'First':'Zoë'}".getBytes(ISO_8859_1)),
            "were lost"),
        of(
            latin("{'Company':'Zo=C3=AB'}", "Content-Transfer-Encoding: quoted_printable"),
            "damaged"),
        of(company("https://protect-eu.mimecast.com/s/AbC?domain=k.example"), "replaced a link"),
        of(company(SAFE + "https%3A%2F%2Fk.exa"), "replaced a link"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("doubtful")
  void holdsWithTheCause(byte[] mail, String cause) {
    assertThatThrownBy(() -> JsonInMail.find(mail, JsonInMailTest.FIELDS))
        .isInstanceOf(Hold.class)
        .hasMessageContaining(cause);
  }
}
