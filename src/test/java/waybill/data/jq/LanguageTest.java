package waybill.data.jq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.DefaultExchange;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.Json;
import waybill.testing.OneDatabase;

/** What jq's operators and functions give. */
@OneDatabase
@Timeout(30)
class LanguageTest {
  private static final CamelContext CAMEL = new DefaultCamelContext();
  private static final String BODY =
      """
      {"a": 1234567890123456701, "b": 1234567890123456702, "rate": 2.5e-7, "big": 1.5e10,
       "absurd": 1e999999999}""";

  @BeforeAll
  static void start() {
    Instant now = Instant.parse("2027-01-01T02:54:55.250Z");
    Jq.install(CAMEL, Clock.fixed(now, ZoneOffset.UTC), Map.of());
    CAMEL.start();
  }

  @AfterAll
  static void stop() {
    CAMEL.stop();
  }

  private static String json(String jq) {
    Exchange exchange = new DefaultExchange(CAMEL);
    exchange.getMessage().setBody(BODY);
    return Json.text(
        Json.of(CAMEL.resolveLanguage("jq").createExpression(jq).evaluate(exchange, Object.class)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          [.a == .b, .a < .b, .b == 1234567890123456702, 1.0 == 1] => [false,true,true,true]
          [.b, .a, .b] | [sort[0], min, max, (unique | length)] => [1234567890123456701,1234567890123456701,1234567890123456702,2]
          [{id: .b}, {id: .a}] | group_by(.id) | map(length) => [1,1]
          .b as $b | [.a, $b] | [index($b), (.[:1] | contains([$b])), (. - [$b] | length)] => [1,false,1]
          [.a | IN(1234567890123456702)] => [false]
          [.a + 1 == .b, .a * 100, -.a, .b % 10, .b / 2] => [true,123456789012345670100,-1234567890123456701,2,617283945061728351]
          [(-.a | abs, length), ("\\(.b)9" | tonumber)] => [1234567890123456701,1234567890123456701,12345678901234567029]
          [range(.a; .b + 1)] => [1234567890123456701,1234567890123456702]
          [range(0; 0.35; 0.1)] => [0,0.1,0.2,0.3]
          [(19.9 * 100 | floor), ([0.1, 0.2] | add), 1.5 + 1.5, 0.3 / 0.1] => [1990,0.3,3,3]
          [(1.005 * 100 | round), (-2.5 | round), (1.01 | ceil), (-1.9 | trunc)] => [101,-3,2,-1]
          {n: 0.1} | .n += 0.2 | .n *= 3 => {"n":0.9}
          2 / 3 => 0.6666666666666666666666666666666667
          [pow(1.1; 2), pow(10; -2), (2.25 | sqrt), (100 | log10)] => [1.21,0.01,1.5,2]
          [1.50, .rate, .big, 1e3] => [1.50,0.00000025,15000000000,1000]
          [.rate | tostring, tojson, "\\(.)", @uri] | unique => ["0.00000025"]
          [.rate, .big] | [@csv, join(" "), "\\(.)"] => ["0.00000025,15000000000","0.00000025 15000000000","[0.00000025,15000000000]"]
          "[0.1234567890123456789012]" | fromjson => [0.1234567890123456789012]
          .absurd > .a => true
          """)
  void numbersAreExactAndPlain(String jq, String result) {
    assertThat(json(jq)).isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          now | [floor, todate, timeIn("Asia/Tokyo"; "HH:mm:ss.SS")] => [1798772095,"2027-01-01T02:54:55Z","11:54:55.25"]
          ["01:00:00.123456789+01:00", "01:00:00+0100", "00:00:07Z"] | map("1970-01-01T" + . | fromdate) => [0.123456789,0,7]
          "2026-03-01T23:30:00-05:00" | timeIn("UTC"; "dd HH:mm") => "02 04:30"
          1772353800 | gmtime => [2026,2,1,8,30,0,0,59]
          1772353800 | strftime("%a %e %B %y, %-I:%M %p, %j %z") => "Sun  1 March 26, 8:30 AM, 060 +0000"
          [2026, 12, 1, 0, 0, 0] | mktime | todate => "2027-01-01T00:00:00Z"
          "1.3.2026" | strptime("%d.%m.%Y") | todate => "2026-03-01T00:00:00Z"
          "20260301 08" | strptime("%Y%m%d %H") | todate => "2026-03-01T08:00:00Z"
          "2026-03-01 09:30:00 +0100" | strptime("%F %T %z") | mktime => 1772353800
          "Sun, 01 Mar 2026 08:30:00 GMT" | strptime("%a, %d %b %Y %T %Z") | mktime => 1772353800
          "1772353800" | strptime("%s") | mktime => 1772353800
          """)
  void timesKeepTheirMoment(String jq, String result) {
    assertThat(json(jq)).isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          "aü" | [gsub(""; "-"), gsub("x*"; ""), sub("(?<l>ü)"; "<\\(.l)>")] => ["-a-ü-","aü","a<ü>"]
          "😀 Köln" | [ascii_upcase, match("K.").offset, scan("ö."), index("l")] => ["😀 KöLN",2,"öl",4]
          [first(first(1, 2), 3), limit(0; 4), nth(1; 5, 6), last(empty)] => [1,6]
          [1, try error("x"), 3] => [1,3]
          {end: 1, start: 2} | if .end == 1 then {start, end} end => {"start":2,"end":1}
          {z: 1, a: null} | [map_values(values), [paths], walk(.)] => [{"z":1},[["z"],["a"]],{"z":1,"a":null}]
          [1, 2, 3, 4] | (.[] | select(. < 3)) |= empty => [3,4]
          [{id: 7}, [8]] | map(. as {$id} ?// [$id] | $id) => [7,8]
          {a: [[5]]} | [.a.[0].[0], fromstream(tostream)] => [5,{"a":[[5]]}]
          [{id: 7}] | INDEX(.id) => {"7":{"id":7}}
          """)
  void theRestFollowsJq(String jq, String result) {
    assertThat(json(jq)).isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          .absurd + 1 => the number 1E+999999999 has more than 1000 digits
          {absurd} => has more than 1000 digits
          "\\(.absurd)" => has more than 1000 digits
          "1e-999999999" | tonumber => has more than 1000 digits
          pow(10; 999999999) => has more than 1000 digits
          [-1 | sqrt] => NaN is not a number that JSON can hold
          "12 kg" | tonumber => is not a number
          "2026-03-01T08:00:00" | fromdate => is not a time with its offset
          "30.02.2026" | strptime("%d.%m.%Y") => is not a time of the form
          "2026 8 CST" | strptime("%Y %H %Z") => is not a time of the form
          [(.a)? | error("later")] => later
          [error(null)] => null
          [1] | {name} => Cannot index array
          null | trim => is not a string
          def again: again; again => recurses too deep
          """)
  void whatHasNoRightAnswerFails(String jq, String reason) {
    assertThatThrownBy(() -> json(jq)).hasMessageContaining(reason);
  }

  @Test
  void aLongTextCanBeReplacedThroughout() {
    assertThat(json("\"ab\" * 20000 | gsub(\"a\"; \"\") | length")).isEqualTo("20000");
  }
}
