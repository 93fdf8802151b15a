package waybill.data.jq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** A value is the same wherever a route reads it or sends it. */
class ValuesTest {
  private static final String GET = "- to: destination:crm?method=GET&path=/in\n";

  @AutoClose private final OwnRoutes own = new OwnRoutes();

  private void reply(String type, String body) {
    own.failAt("/in", new Answer(200, Map.of("Content-Type", type, "ETag", "v7"), body));
  }

  private String cause(long run) {
    return String.valueOf(own.world.run(run).cause());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          {name, city} => text/html => <p>Back soon</p> => not JSON but text/html: <p>Back soon</p>
          [.items[]?, try .name] => text/html => <p>Back soon</p> => not JSON but text/html
          {name: (.name? // "")} => text/plain => busy => not JSON but text/plain: busy
          {name, city} => application/json => `` => the body is empty
          . + {a: 1} => application/json => `` => the body is empty
          . as {$name} | $name => application/json => `` => the body is empty
          {data: .} => application/json => {"name": "A => though its type is application/json: {"name": "A
          {name} => application/json;charset=US-ASCII => {"name": "ü"} => not text in US-ASCII
          {name} => application/json;charset=nope => {} => unknown charset nope
          """)
  void aBodyThatIsNotJsonNeverPassesForIt(String jq, String type, String body, String reason) {
    reply(type, body);
    long run = own.start(GET + "- setBody: {jq: '" + jq + "'}\n- to: destination:crm");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(cause(run)).contains(reason);
    assertThat(own.calls()).containsExactly("GET /in");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          ascii_upcase => text/plain => ok => ["OK"]
          . => text/plain => 123 => ["123"]
          . => application/json => 123 => [123]
          .a => text/html => {"a": 1} => [1]
          .a => application/json => \uFEFF{"a": 1} => [1]
          .id // "none", . == null => application/json => `` => ["none",true]
          (objects | .id) // "none" => application/json => {"id => ["none"]
          property("replyHeaders") | .etag, .ETAG => text/plain => `` => ["v7","v7"]
          header("CamelHttpResponseCode") => text/plain => `` => ["200"]
          """)
  void aReplyIsWhatItsTypeSays(String jq, String type, String body, String result) {
    reply(type, body);
    long run = own.start(GET + "- setBody: {jq: '[" + jq + "]'}");

    assertThat(own.world.result(run)).isEqualTo(result);
  }

  @Test
  void anEmptyReplyOnlyLeavesALabelOut() {
    reply("text/plain", "");

    assertThat(own.state(own.start(GET + "- to: run:describe?outcome=ticket ${jq(.id)}")))
        .isEqualTo("done");
  }

  /** The service writes UTF-8, whose two bytes for ü are two other letters in Latin-1. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          setBody: {jq: .} => {"n":"Ã¼"}
          setBody: {simple: 'is ${body}'} => is {"n":"Ã¼"}
          convertBodyTo: {type: String} => {"n":"Ã¼"}
          unmarshal: {json: {library: Jackson}} => {"n":"Ã¼"}
          to: read:json?fields=n => {"n":"Ã¼"}
          to: read:text => {"n":"Ã¼"}
          log: untouched => {"n":"Ã¼"}
          """)
  void textIsReadInTheCharsetThatItsTypeNames(String step, String result) {
    reply("application/json; charset=\"ISO-8859-1\"", "{\"n\":\"ü\"}");
    long run = own.start(GET + "- to: durable:next", route("durable:next", "- " + step));

    assertThat(own.world.result(run)).isEqualTo(result);
  }

  @Test
  void aTextLeavesInTheCharsetThatItsTypeNamesOrNotAtAll() {
    own.write(
        """
        - setBody: {jq: .text}
        - setHeader: {name: Content-Type, constant: text/plain; charset=ISO-8859-1}
        - to: destination:crm""");
    own.world.start();
    own.submit("{\"text\": \"Ã¼\"}");
    long refused = own.submit("{\"text\": \"5 €\"}");

    assertThat(own.bodies()).containsExactly(new String(new byte[] {-61, -68}, UTF_8));
    assertThat(cause(refused)).contains("a character that ISO-8859-1");
  }

  @ParameterizedTest
  @CsvSource({"123", "null", "[1]", "' '"})
  void aStringThatLooksLikeJsonStaysAString(String text) {
    long run =
        own.start(
            """
            - setBody: {jq: '"%s"'}
            - setVariable: {name: kept, jq: .}
            - to: durable:same
            - to: durable:typed
            - to: durable:all?join=true"""
                .formatted(text),
            route("durable:same", "- log: x"),
            route("durable:typed", "- setBody: {jq: '[.]'}"),
            route(
                "durable:all",
                """
                - setVariable: {name: all, jq: .}
                - setBody: {variable: kept}
                - setBody: {jq: 'variable("all") + [.]'}"""));

    assertThat(own.world.result(run)).isEqualTo("[\"X\",[\"X\"],\"X\"]".replace("X", text));
  }

  @Test
  void numbersLeaveAsPlainDigits() {
    String show =
        """
        - setHeader: {name: Rate, variable: rate}
        - setBody: {simple: '${variable.rate} ${variable.time} ${variable.id} ${jq([1e-7])}'}
        - to: destination:crm?path=/{rate}
        """;
    own.start(
        """
        - setVariable: {name: rate, jq: 25 / 100000000}
        - setVariable: {name: time, jq: 1.798685695e9 | floor}
        - setVariable: {name: id, jq: 12345678901234567890123 + 1}
        - setBody: {constant: '[2.5e-7, 0.1234567890123456789, 1e10]'}
        - unmarshal: {json: {library: Jackson}}
        - marshal: {json: {library: Jackson}}
        - to: destination:crm
        """
            + show
            + "- to: durable:next",
        route("durable:next", show));

    String text = "0.00000025 1798685695 12345678901234567890124 [ 0.0000001 ]";
    assertThat(own.bodies())
        .containsExactly("[0.00000025,0.1234567890123456789,10000000000]", text, text);
    assertThat(own.crm.calls().subList(1, 3))
        .allMatch(call -> call.header("Rate").equals("0.00000025"))
        .allMatch(call -> call.path().equals("/0.00000025"));
  }

  @Test
  void simpleComparesADecimalWithItsFraction() {
    own.start(
        """
        - filter: {simple: '${jq(100.5)} > 100', steps: [to: 'destination:crm?path=/more']}
        - filter: {simple: '${jq(100.5)} == 100', steps: [to: 'destination:crm?path=/same']}
        """);

    assertThat(own.calls()).containsExactly("/more");
  }

  @Test
  void aNumberIsAnExactSqlParameter() {
    long run =
        own.start(
            """
            - setHeader: {name: rate, jq: 25 / 100000000}
            - setHeader: {name: id, jq: 12345678901234567890123 + 1}
            - to: sql:select cast(:#rate as varchar) as r, cast(:#id as numeric(30)) as i?dataSource=#invoices
            - setBody: {jq: '[.[0][]]'}""");

    assertThat(own.world.result(run)).isEqualTo("[\"0.00000025\",12345678901234567890124]");
  }

  @Test
  void anSqlTimeKeepsItsTimeOfDayEvenInAnHourThatTheMachineSkips() {
    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
    try {
      long run =
          own.start(
              """
              - to: sql:select timestamp '2026-03-29 02:30:00' as a, date '2026-03-01' as b, time '00:30:00' as c, timestamp with time zone '1970-01-01 01:00:05+01' as d?dataSource=#invoices
              - setBody: {jq: '[.[0][]] | .[3] |= fromdate'}""");

      assertThat(own.world.result(run))
          .isEqualTo("[\"2026-03-29T02:30:00\",\"2026-03-01\",\"00:30:00\",5]");
    } finally {
      TimeZone.setDefault(usual);
    }
  }
}
