package waybill.data.jq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;

/** What none, one or several results mean to each pattern, and how a failure reads. */
@OneDatabase
class ResultsTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();

  private long run(String steps, String json) {
    own.write(steps);
    own.world.start();
    return own.submit(json);
  }

  private String cause(long run) {
    return String.valueOf(own.world.run(run).cause());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "filter: {jq: '.v[]', steps: [to: 'destination:crm']}",
        "choice: {when: [{jq: '.v[]', steps: [to: 'destination:crm']}]}",
        "filter: {simple: '${jq(.v[])}', steps: [to: 'destination:crm']}",
        "filter: {simple: '${jq(.v[])} && ${jq(0)}', steps: [to: 'destination:crm']}",
        "loop: {doWhile: true, jq: '.v[]', steps: [to: 'destination:crm', setBody: {jq: '{v: []}'}]}",
        "doTry: {steps: [validate: {jq: '.v[]'}, to: 'destination:crm'], doCatch: [{exception: [org.apache.camel.ValidationException], steps: [log: no]}]}",
        "doTry: {steps: [throwException: {exceptionType: java.lang.IllegalStateException, message: x}], doCatch: [{exception: [java.lang.Exception], onWhen: {jq: '.v[]'}, steps: [to: 'destination:crm']}]}"
      })
  void onlyFalseNullAndNoResultAreFalse(String step) {
    List<String> truths =
        List.of("\"ann\"", "\"false\"", "\"\"", "0", "[]", "{}", "true", "1,2").stream()
            .map("{\"v\":[%s]}"::formatted)
            .toList();
    run("- " + step, "{\"v\":[]}");
    List.of("false", "null", "false,null").forEach(v -> own.submit("{\"v\":[" + v + "]}"));
    truths.forEach(own::submit);

    assertThat(own.bodies()).isEqualTo(truths);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          jq: '.v[] | select(.paid)' => [{"paid":1,"n":2},{}] => [{"paid":1,"n":2}]
          jq: '.v[] | select(.paid)' => [{}] => []
          jq: '.v[]' => [[1,2]] => [[1,2]]
          jq: '.v[]' => [[1,2],[]] => [[1,2],[]]
          jq: '.v[]' => ["a,b"] => ["a,b"]
          jq: '.v[]' => [null] => [null]
          jq: '.v[]?' => [null,"7",7.50,false] => [null,"7",7.50,false]
          jq: .v => [[1,2]] => [[1,2]]
          jq: .v => ["a,b",null] => ["a,b",null]
          jq: '.v // []' => null => []
          jq: '.v | map(select(. > 1))' => [1,2] => [2]
          jq: 'def rows: .v[]; rows' => [[1]] => [[1]]
          jq: 'first(.v[])' => [{"a":1},{}] => [{"a":1}]
          jq: '.v | if type == "array" then .[] else . end' => {"a":1} => [{"a":1}]
          jq: .v, delimiter: ';' => "a;b" => ["a","b"]
          simple: '${jq(.v[])}' => ["a,b"] => ["a,b"]
          """)
  void aSplitsItemsFollowFromItsExpression(String expression, String value, String items) {
    long run =
        run(
            "- split: {" + expression + ", steps: [setBody: {jq: '[.]'}, to: 'destination:crm']}",
            "{\"v\":" + value + "}");

    assertThat(own.state(run)).isEqualTo("done");
    assertThat("[" + String.join("", own.bodies()).replace("][", ",").replaceAll("^.|.$", "") + "]")
        .isEqualTo(items);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          setBody: {jq: '.v[] | strings'} => it gave no result
          setVariable: {name: x, jq: '.v[]'} => it gave 2 results
          setHeader: {name: x, jq: 'empty'} => it gave no result
          to: 'run:describe?title=${jq(.v[])}' => it gave 2 results
          idempotentConsumer: {jq: '.v[]', idempotentRepository: job-runs, steps: [to: 'durable:job']} => it gave 2 results
          filter: {jq: '.v[] == [1]', steps: [log: x]} => Use any or all
          split: {jq: .missing, steps: [log: x]} => add // []
          split: {jq: ., steps: [log: x]} => one object
          split: {jq: 'first(.v[])', steps: [log: x]} => may be one item or hold the items
          """)
  void resultsThatDoNotFitHoldTheStep(String step, String reason) {
    long run = run("- " + step + "\n- to: destination:crm", "{\"v\":[[1],[2]]}");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(cause(run)).startsWith("in routes/own.camel.yaml, line 4, `").contains(reason);
    assertThat(own.calls()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          validate: {jq: .n > 5} => `.n > 5`: the validation failed
          validate: {simple: '${jq(.n)} > 5'} => `${jq(.n)} > 5`: the validation failed
          setBody: {jq: .n.x} => `.n.x`: Cannot index number with string "x"
          setBody: {simple: '${body.nothing()}'} => `${body.nothing()}`:
          """)
  void aFailureNamesItsFileLineAndText(String step, String text) {
    long run = run("- log: first\n- " + step, "{\"n\":1}");

    assertThat(cause(run)).contains("in routes/own.camel.yaml, line 5, " + text);
  }

  @Test
  void aFailedConditionOfAChoiceInXmlHasItsOwnLine() {
    own.world.route(
        "own.camel.xml",
        """
        <routes xmlns="http://camel.apache.org/schema/xml-io">
          <route>
            <from uri="durable:job?api=true"/>
            <choice>
              <when><jq>.email</jq><to uri="destination:crm"/></when>
              <when><jq>.n.x</jq><log message="x"/></when>
            </choice>
          </route>
        </routes>""");
    own.world.start();
    own.submit("{\"email\":\"a\"}");

    assertThat(cause(own.submit("{\"n\":1}"))).contains("own.camel.xml, line 6, `.n.x`");
    assertThat(own.calls()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          map(.a; .b) => jq's map takes 1 argument, not 2
          $ENV.HOME => the jq does not define $ENV
          @cvs => Did you mean @csv?
          1e999999999 => has more than 1000 digits
          header("CamelHttpResponseCode") >= 400 => add | tonumber
          """)
  void startUpRefusesWhatCannotWork(String jq, String reason) {
    own.write("- setBody: {jq: '" + jq + "'}");

    assertThatThrownBy(own.world::start).hasMessageContainingAll("line 4", reason);
  }
}
