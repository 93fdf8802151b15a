package waybill.connect.outbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.mail.MessagingException;
import jakarta.mail.Multipart;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.settings.Misconfigured;
import waybill.testing.InProcess;
import waybill.testing.MailServer;
import waybill.testing.OwnRoutes;

/** Mails whose texts are files beside the routes. */
class TemplateTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String VALUES =
      "- setVariable: {name: who, constant: '{body.size} <b>'}\n- setBody: {jq: '{size: \"XL\", price: 1.50, none: null, rows: [{n: 1}, {n: 2}]}'}\n";

  private void write(String file, String template) {
    own.write(VALUES + "- to: outbox:note?to=ann@example.com&subject=Hi&template=mails/" + file);
    world.route("mails/" + file, template);
  }

  private MailServer.Sent send(String file, String template) {
    write(file, template);
    world.start();
    own.submit("{}");
    return world.mail.sentTo("ann@example.com").get(0);
  }

  @Test
  void valuesStayText() {
    String template =
        "\uFEFF{who}: {body.size} {body.price}{body.none}{body.missing ?: '!'}\r\n{#for row in body.rows}\r\n{row_count}/{body.rows.size}={row.n}\r\n{/for}\r\n{#if body.missing}no{/if}{#if body.price > 1}dear{/if}";

    assertThat(send("a.txt", template).text().strip().lines())
        .containsExactly("{body.size} <b>: XL 1.50!", "1/2=1", "2/2=2", "dear");
  }

  @Test
  void htmlEscapesThemAndHasATextToo() throws MessagingException, IOException {
    Multipart parts =
        (Multipart) send("a.html", "<p>Dear {who}</p><a href='x:y'>Go</a>").message().getContent();

    assertThat(parts.getBodyPart(0).getContent().toString().strip())
        .startsWith("Dear {body.size} <b>")
        .endsWith("Go (x:y)");
    assertThat(parts.getBodyPart(1).getContent())
        .isEqualTo("<p>Dear {body.size} &lt;b&gt;</p><a href='x:y'>Go</a>");
  }

  @Test
  void aFieldThatIsMissingHoldsTheMail() {
    write("a.txt", "Dear {body.nmae}");
    world.start();

    assertThat(world.run(own.submit("{}")).cause())
        .startsWith("mails/a.txt shows {body.nmae}, which is missing");
    assertThat(world.mail.sentTo("ann@example.com")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
     {woh}              | mails/a.txt has {woh}, but nothing sets a variable of that name
     {#if size}x{/if}   | A field of the body is {body.size}
     {#if who}          | the template mails/a.txt cannot be used
     {#eval who /}      | the template mails/a.txt cannot be used
     p {color:red}      | which is no value
     """)
  void aMistakeIsNamedAtStartUp(String template, String told) {
    write("a.txt", template);

    assertThatThrownBy(world::start).isInstanceOf(Misconfigured.class).hasMessageContaining(told);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mails/none.txt", "../routes/defaults.properties"})
  void soIsAFileThatIsNotThere(String file) {
    own.write("- to: outbox:note?to=ann@example.com&subject=Hi&template=" + file);

    assertThatThrownBy(world::start)
        .hasMessageContaining("the routes folder has no template " + file);
  }
}
