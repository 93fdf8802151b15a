package waybill.connect.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.util.ByteArrayDataSource;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Json;
import waybill.data.xml.XmlReader;
import waybill.data.xml.XmlWriter;
import waybill.durable.Hold;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** Files and XML, on their way to and from a service. */
class FilesTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static String typed(String type) {
    return "- setHeader: {name: Content-Type, constant: '" + type + "'}\n";
  }

  @Test
  void aDownloadIsAFileThatGoesOnAsMultipartWithTheSameBytesAndKeyAfterALostReply()
      throws MessagingException, IOException {
    world.set("crm.idempotency-field", "id");
    String content = "x".repeat(3 << 20);
    AtomicBoolean lost = new AtomicBoolean();
    own.crm.answer(
        call ->
            call.method().equals("GET")
                ? new Answer(
                    200,
                    Map.of(
                        "Content-Type",
                        "application/pdf",
                        "Content-Disposition",
                        "attachment; filename*=UTF-8''M%C3%A4rz%20%221%22.pdf"),
                    content)
                : lost.getAndSet(true) ? Answer.status(200) : Answer.HANG_UP);
    long run =
        own.start(
            "- to: destination:crm?method=GET\n- to: read:attachments\n- to: durable:upload",
            route(
                "durable:upload",
                "- setBody: {jq: '{id: 7, note: {by: \"Zoë\", to: null}, files: [.[0], {name: \"a.txt\", type: \"text/plain\", text: \"é\"}]}'}\n"
                    + typed("multipart/form-data")
                    + "- to: destination:crm"));
    own.finish(run);

    Receiver.Call call = own.crm.calls().get(2);
    assertThat(call.body().equals(own.bodies().get(1))).isTrue();
    MimeMultipart parts =
        new MimeMultipart(
            new ByteArrayDataSource(call.body().getBytes(UTF_8), call.header("Content-Type")));
    assertThat(parts.getCount()).isEqualTo(4);
    assertThat(call.body().replace(content, "PDF"))
        .containsSubsequence(
            "name=\"id\"\r\n\r\n7\r\n",
            "name=\"note[by]\"\r\n\r\nZoë\r\n",
            "name=\"files\"; filename=\"März %221%22.pdf\"\r\nContent-Type: application/pdf\r\n\r\nPDF\r\n",
            "name=\"files\"; filename=\"a.txt\"",
            "\r\n\r\né\r\n");
  }

  @Test
  void aFileGoesAsItsBytesUnderItsOwnTypeAndAsJsonUnderNone() {
    String file =
        "- setBody: {jq: '{name: \"a.xml\", type: \"text/xml\", content: (\"<a/>\" | @base64)}'}\n";
    own.start(
        file + typed("text/xml") + "- to: destination:crm\n" + file + "- to: destination:crm");

    assertThat(own.bodies())
        .containsExactly(
            "<a/>", "{\"name\":\"a.xml\",\"type\":\"text/xml\",\"content\":\"PGEvPg==\"}");
  }

  @Test
  void aLargeBodyIsReadAsItWasWritten() {
    JsonNode body =
        Json.parse("{\"a\":[\"" + "é".repeat(5 << 20) + "\",\"\",\"q\\\"\\n\",1.50],\"b\":\"😀\"}");

    assertThat(Json.parse(Json.bytes(body)).equals(body)).isTrue();
    assertThat(new String(Json.bytes(body), UTF_8).equals(Json.text(body))).isTrue();
  }

  @Test
  void xmlGoesOutEscapedAndComesBackInTheEncodingThatItDeclares() {
    own.crm.answerFirst(
        new Answer(
            200,
            Map.of("Content-Type", "text/xml"),
            "\n<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><s:E xmlns:s=\"u\"><Order s:no=\"007\"> <Line>Säge</Line><Price cur=\"€\">1.0</Price><N/></Order></s:E>"
                .replace("€", "&#8364;"),
            ISO_8859_1));
    long run =
        own.start(
            "- setBody: {jq: '{\"s:E\": {Name: [\"a & <b>\", 1.50], No: null, \"@xmlns:s\": \"u\", \"@xmlns\": \"v\", P: {\"#text\": \"x\", \"@q\": \"\\\"\"} } }'}\n"
                + typed("application/soap+xml; action=find")
                + "- to: destination:crm\n- to: read:xml?lists=Line");

    assertThat(own.bodies())
        .containsExactly(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><s:E xmlns:s=\"u\" xmlns=\"v\"><Name>a &amp; &lt;b></Name><Name>1.50</Name><P q=\"&quot;\">x</P></s:E>");
    assertThat(world.result(run))
        .isEqualTo(
            "{\"E\":{\"Order\":{\"@no\":\"007\",\"Line\":[\"Säge\"],\"Price\":{\"@cur\":\"€\",\"#text\":\"1.0\"},\"N\":\"\"}}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
     <a><b/><b/></a>                                      | b repeats in a
     <!DOCTYPE a [<!ENTITY x SYSTEM "x.txt">]><a>&x;</a>  | DTD
     <a>&nbsp;</a>                                        | is not XML
     <a>                                                  | is not XML
     <a/><a/>                                             | is not XML
     ~~                                                   | is not XML
     """)
  void xmlThatCannotBeReadInOneWayIsRefused(String xml, String told) {
    assertThatThrownBy(() -> XmlReader.read(xml.getBytes(UTF_8), null, Set.of()))
        .isInstanceOf(Hold.class)
        .hasMessageContaining(told);
  }

  @Test
  void soIsXmlPastItsLimits() {
    assertThat(List.of("<a>".repeat(101), "<r>" + "<a/>".repeat(200_000), " ".repeat(9 << 20)))
        .allSatisfy(
            xml ->
                assertThatThrownBy(() -> XmlReader.read(xml.getBytes(UTF_8), null, Set.of("a")))
                    .hasMessageContaining("the limit"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"a\":1,\"b\":2}",
        "{\"a\":[1,2]}",
        "{\"a><b\":1}",
        "{\"s:a\":1}",
        "{\"a\":\"\\u0001\"}",
        "{\"a\":{\"@b\":[]}}",
        "{\"a\":{\"b\":[[1]]}}"
      })
  void jsonThatIsNoXmlIsRefused(String json) {
    assertThatThrownBy(() -> XmlWriter.write(Json.parse(json), "text/xml"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("XML");
  }
}
