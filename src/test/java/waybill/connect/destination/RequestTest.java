package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.UrlEncodedForm;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** What a route has built is what is sent. */
class RequestTest {
  private static final String IDS = "- setBody: {jq: '{ids: [4, 5]}'}\n";

  @AutoClose private final OwnRoutes own = new OwnRoutes();

  private Receiver.Call lastCallOf(String steps, String... more) {
    long run = own.start(steps.replace(" ;; ", "\n").replace("CRM", own.crm.url()), more);
    assertThat(own.state(run)).as("%s", own.world.run(run)).isEqualTo("done");
    return own.crm.calls().get(own.crm.calls().size() - 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      true  | IDS ;; - to: DELETE
      true  | IDS ;; - marshal: {json: {}} ;; - setHeader: {name: X, constant: y} ;; - to: DELETE
      true  | IDS ;; - setVariable: {name: list, jq: '.ids[0]'} ;; - filter: {jq: 'true', steps: [to: 'DELETE&path=/{list}']}
      true  | - to: direct:build ;; - to: DELETE&path=/{runKey}
      true  | IDS ;; - to: durable:later
      true  | - split: {jq: '[1]', steps: [setBody: {jq: '{ids: [4, 5]}'}, to: 'DELETE']}
      false | - to: DELETE
      false | IDS ;; - to: destination:crm ;; - to: DELETE
      false | IDS ;; - to: destination:crm ;; - to: durable:later
      false | IDS ;; - split: {jq: .ids, steps: [setVariable: {name: id, jq: .}, to: 'DELETE&path=/{id}']}
      false | IDS ;; - split: {jq: .ids, steps: [setVariable: {name: id, jq: .}, to: 'durable:later']}
      true  | - split: {jq: '[{ids: [4, 5]}]', steps: [to: 'DELETE&path=/{runKey}']}
      true  | - split: {jq: '[{ids: [4, 5]}]', steps: [to: 'durable:later']}
      true  | - to: direct:build ;; - setVariable: {name: n, jq: '.ids[0]'} ;; - to: DELETE&path=/{runKey}
      false | IDS ;; - setBody: {jq: 'null'} ;; - to: DELETE
      false | - to: direct:build ;; - setVariable: {name: id, jq: '.ids[0]'} ;; - to: DELETE&path=/{id}
      """)
  void aDeleteSendsABodyThatWasBuiltForItAndNoOther(boolean sent, String steps) {
    Receiver.Call call =
        lastCallOf(
            steps.replace("IDS", IDS.strip()).replace("DELETE", "destination:crm?method=DELETE"),
            route("direct:build", IDS),
            route("durable:later", "- to: destination:crm?method=DELETE"));

    assertThat(call.method() + call.body()).isEqualTo(sent ? "DELETE{\"ids\":[4,5]}" : "DELETE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      textBlock =
          """
      status=open,won,limit=50           @ status=open,won&limit=50
      $select=id,name, $top=5            @ $select=id,name&$top=5
      ids=1;2;3                          @ ids=1;2;3
      f=in(a,b),page[size]=2             @ f=in(a,b)&page%5Bsize%5D=2
      q=a%2Cb=c                          @ q=a%2Cb=c
      tag=#1|Köln 5%                     @ tag=%231%7CK%C3%B6ln%205%25
      q={text}                           @ q=%7B%7Bwaybill.crm.url%7D%7D%20RAW%28a%2Bb%29%2F%26
      """)
  void aQueryArrivesAsItIsWritten(String option, String query) {
    Receiver.Call call =
        lastCallOf(
            "- setVariable: {name: text, jq: '\"{\" + \"{waybill.crm.url}\" + \"} RAW(a+b)/&\"'}\n- to: 'destination:crm?method=GET&query="
                + option
                + "'");

    assertThat(call.target()).isEqualTo("/?" + query);
  }

  @Test
  void headersArriveWhateverTheyHoldOrAreNamedLike() {
    Receiver.Call call =
        lastCallOf(
            """
        - setHeader: {name: X-Ids, jq: '[1, 2]'}
        - setHeader: {name: X-Rate, jq: '0.00000025'}
        - setHeader: {name: X-None, jq: 'null'}
        - setHeader: {name: version, constant: '3'}
        - to: destination:crm?query=version=2
        """);

    assertThat(Stream.of("X-Ids", "X-Rate", "X-None", "version").map(call.headers()::get))
        .containsExactly(List.of("[1,2]"), List.of("0.00000025"), null, List.of("3"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      NAME ;; TYPE FORM; charset=UTF-8                      | FORM; charset=UTF-8           | name=J%C3%BC
      TYPE FORM;charset=ISO-8859-1 ;; NAME                  | FORM;charset=ISO-8859-1       | name=J%FC
      TYPE FORM ;; NAME ;; - marshal: {json: {}}            | FORM                          | name=J%C3%BC
      NAME ;; TYPE application/merge-patch+json             | application/merge-patch+json  | {"name":"Jü"}
      GET ;; NAME                                           | application/json              | {"name":"Jü"}
      GET ;; - setBody: {constant: Jü}                      | text/plain; charset=utf-8     | Jü
      GET ;; - setBody: {constant: '[1]'}                   | application/json              | [1]
      GET ;; - split: {jq: '["a"]', steps: [to: 'destination:crm']} ;; - stop: {} | application/json | "a"
      NAME ;; TYPE FORM ;; - to: durable:post ;; - stop: {} | FORM                          | name=J%C3%BC
      GET ;; - convertBodyTo: {type: java.lang.String}      | application/xml               | <a/>
      GET                                                   | application/xml               | <a/>
      - setVariable: {name: file, simple: '${body}'} ;; GET ;; - setBody: {variable: file} | application/octet-stream | {}
      - setBody: {constant: hello}                          | text/plain; charset=utf-8     | hello
      """)
  void aBodyGoesUnderTheTypeThatItsRouteSetOrItsOwnAndNeverThatOfAnother(
      String steps, String type, String body) {
    own.crm.answer(call -> new Answer(200, Map.of("Content-Type", "application/xml"), "<a/>"));
    Receiver.Call call =
        lastCallOf(
            steps
                    .replaceAll(
                        "TYPE (.*?)( ;; |$)", "- setHeader: {name: Content-Type, constant: '$1'}$2")
                    .replace("FORM", UrlEncodedForm.TYPE)
                    .replace("NAME", "- setBody: {jq: '{name: \"Jü\"}'}")
                    .replace("GET", "- to: destination:crm?method=GET")
                + "\n- to: destination:crm",
            route("durable:post", "- to: destination:crm"));

    assertThat(call.header("Content-Type")).isEqualTo(type.replace("FORM", UrlEncodedForm.TYPE));
    assertThat(call.body()).isEqualTo(body);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      [1]        | application/x-www-form-urlencoded                    | destination:crm       | made of a JSON object
      {a: "€"}   | application/x-www-form-urlencoded;charset=ISO-8859-1 | destination:crm       | ISO-8859-1
      {a: 1}     | multipart/mixed                                      | destination:crm       | the body is JSON
      [1]        | text/xml                                             | destination:crm       | XML is made of
      {a: 1}     | application/json                                     | CRM?httpMethod=DELETE | deleteWithBody=true
      """)
  void aBodyThatCannotBeSentAsTheRouteSaysIsHeld(String jq, String type, String uri, String cause) {
    long run =
        own.start(
            "- setBody: {jq: '%s'}\n- setHeader: {name: Content-Type, constant: '%s'}\n- to: %s"
                .formatted(jq, type, uri.replace("CRM", own.crm.url())));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(own.world.run(run).cause()).contains(cause);
    assertThat(own.calls()).isEmpty();
  }

  @Test
  void aHeaderThatOnlyTheFirstRoundOfALoopWouldHaveIsRefused() {
    own.write(
        "- setHeader: {name: X-Tenant, constant: a}\n- loop: {constant: 2, steps: [to: 'destination:crm']}");

    assertThatThrownBy(own.world::start)
        .hasMessageContaining("line 5: the header X-Tenant goes with one call only");
  }

  @Test
  void aSecretIsHiddenInTheHistoryOfAFormAndAQuery() {
    own.world.set("crm.password", "p&ss wörd+0123456789", "crm.username", "u");
    long run =
        own.start(
            """
        - setVariable: {name: pw, constant: "{{waybill.crm.password}}"}
        - setBody: {jq: '{pw: variable("pw")}'}
        - setHeader: {name: Content-Type, constant: application/x-www-form-urlencoded}
        - to: destination:crm?query=pw={pw}
        """);

    assertThat(own.bodies()).singleElement().asString().contains("0123456789");
    assertThat(own.world.attempts(run).get(0).calls())
        .contains("pw=***")
        .doesNotContain("0123456789");
  }

  @Test
  void aSendersTextInTheUriOfCamelsOwnHttpNamesNoSetting() {
    own.write(
        "- setHeader: {name: CamelHttpUri, jq: '\"%s/find?q=\" + .q'}\n- to: %<s?httpMethod=GET"
            .formatted(own.crm.url()));
    own.world.start();
    own.submit("{\"q\": \"{{waybill.alert.to}}\"}");

    assertThat(own.crm.calls())
        .singleElement()
        .extracting(call -> call.form().get("q"))
        .isEqualTo("{{waybill.alert.to}}");
  }
}
