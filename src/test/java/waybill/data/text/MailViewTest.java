package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.queue.Payload;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

@OneDatabase
class MailViewTest {
  private static Payload mail(String body, String... headers) {
    return new Payload(
        Payload.Form.BYTES, MimeParser.TYPE, Mails.mail("a", body, headers).getBytes(UTF_8), "{}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'Source': {'Page': 'fair'}, 'First': 'Ann', 'Last': 'Be",
        "{'First': 'Ann',\n\n'Last': 'Berg',\n\n'Phone': '1",
        "{'First': 'Ann'}, 'Last': 'Berg'",
        "{First: 'Ann', Note: 'a } b', Last: 'Berg"
      })
  void allOfAJsonThatIsCutOffIsInTheDraft(String json) {
    assertThat(MailView.draftOf(mail("Hello,\n\n" + json))).isEqualTo(json);
  }

  @Test
  void aClosedOneEndsAtItsLastBraceHoweverLongItIs() {
    String json =
        "{'Source': {'Page': '" + "x ".repeat(4000) + "'},\n\n'First': 'Ann' 'Last': 'Berg'}";
    assertThat(MailView.draftOf(mail("Hello,\n\n" + json + "\n\nRegards"))).isEqualTo(json);
  }

  @Test
  void htmlShowsWhatItsSenderSaw() {
    Payload mail =
        mail(
            "<html><body><x-card><p>Zoë<o:p></o:p></p></x-card>Kite <Ltd> of London</body></html>",
            "Content-Type: text/html; charset=utf-8");
    assertThat(MailView.textOf(mail))
        .doesNotContain("\uFFFD")
        .containsIgnoringCase("Zoë\nKite <Ltd> of London");
  }

  @Test
  void soDoesTheTextThatARouteReads() {
    assertThat(MailParts.of(mail("<p>Call me.</p>", "Content-Type: text/html").body()).ownText())
        .isEqualTo("Call me.");
  }
}
