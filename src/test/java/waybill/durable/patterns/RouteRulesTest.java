package waybill.durable.patterns;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static waybill.testing.OwnRoutes.route;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.settings.Misconfigured;
import waybill.testing.InProcess;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;

/** What start-up refuses, with the file, the line and the durable way to write it. */
@OneDatabase
class RouteRulesTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String NEXT = route("durable:next", "- log: next");

  private String refusal() {
    Throwable thrown = catchThrowable(world::start);
    assertThat(thrown).isInstanceOf(Misconfigured.class);
    return thrown.getMessage();
  }

  /** Each row is a step, and words of its refusal. All of them stand in one route, a line each. */
  private void assertRefused(String from, String rows) {
    List<String[]> cases = rows.lines().map(row -> row.split(" => ")).toList();
    world.route(
        "own.camel.yaml",
        route(from, cases.stream().map(row -> "- " + row[0]).collect(joining("\n")))
            + NEXT
            + route("durable:first?api=true", "- to: direct:shared"));
    List<String> lines = refusal().lines().skip(1).map(String::strip).toList();
    for (int i = 0; i < cases.size(); i++) {
      String place = "in routes/own.camel.yaml, line " + (i + 4) + ": ";
      String words = cases.get(i)[1];
      assertThat(lines)
          .as(cases.get(i)[0])
          .anyMatch(line -> line.startsWith(place) && line.contains(words));
    }
  }

  @Test
  void aClassThatDoesNotExist() {
    assertRefused(
        "direct:shared",
        """
        convertBodyTo: {type: java.lang.Strng} => there is no class java.lang.Strng.
        bean: {beanType: com.example.Mine} => there is no class com.example.Mine.
        throwException: {exceptionType: com.example.Oops, message: x} => there is no class com.example.Oops.
        doTry: {steps: [log: x, doCatch: {exception: [java.io.IoException], steps: [log: x]}]} => java.io.IoException
        multicast: {aggregationStrategy: "#class:com.example.Gather", steps: [log: x]} => com.example.Gather
        """);
  }

  @Test
  void patternsAndOptionsThatCannotKeepThePromiseAlsoBehindDirect() {
    assertRefused(
        "direct:shared",
        """
        wireTap: {uri: "direct:x"} => Use to: durable:NAME
        aggregate: {correlationExpression: {constant: a}, completionSize: 2, steps: [log: x]} => join=true
        threads: {poolSize: 2} => does not wait
        toD: "durable:${body}" => Use a choice
        throttle: {constant: 1} => rate-limit
        circuitBreaker: {steps: [log: x]} => destination:NAME
        filter: {constant: true, steps: [enrich: {constant: "direct:x"}]} => variableReceive
        split: {jq: ., timeout: 5, steps: [log: x]} => split with timeout
        multicast: {parallelProcessing: true, stopOnException: true, steps: [log: x]} => Leave out stopOnException
        loop: {constant: 2, breakOnShutdown: true, steps: [log: x]} => breakOnShutdown
        to: seda:queue => Use durable:NAME
        idempotentConsumer: {jq: .id, idempotentRepository: memory, steps: [log: x]} => FLOW-runs
        idempotentConsumer: {jq: .id, idempotentRepository: next-runs, steps: [log: x]} => remembers nothing
        idempotentConsumer: {jq: .id, eager: false, idempotentRepository: next-runs, steps: [to: "durable:next"]} => with eager
        idempotentConsumer: {jq: .id, idempotentRepository: next-runs, steps: [to: "durable:next", to: "destination:crm"]} => Move it into that step
        idempotentConsumer: {jq: .id, idempotentRepository: next-runs, steps: [split: {jq: ., steps: [to: "durable:next"]}]} => no key of their own
        """);
  }

  @Test
  void optionsAndVariablesThatWouldBeIgnored() {
    assertRefused(
        "durable:job",
        """
        to: durable:next?undo=durable:next => It belongs on from: durable:NAME
        to: durable:next?api=true => the option api does nothing here
        to: durable:next?delay=5 => not a time with a unit
        to: destination:crm?sucess=200 => it has no option sucess. Did you mean success? It takes errorHeader, fail
        to: destination:crm?redeliver=no => redeliver must be one of true, false
        to: destination:crm?success=200,404&fail=404 => two of success, hold and fail
        to: destination:crm?fail=5xx => covers no status
        to: run:hold?cause=x&for=1m => it has no option for
        to: run:hold => the option cause is missing
        to: run:stop => must be one of hold, fail
        to: run:keep => only in an undo
        to: run:wait?since=x => the option for is missing
        to: run:signal?key=a&for=1m => it has no option for
        to: run:await?key=a => Put run:await into a step of its own
        to: approval:await => Put approval:await into a step of its own
        to: durable:next?join=true&delay=5s => a join has no delay
        split: {jq: ., steps: [to: "durable:next?join=true"]} => in a split or loop
        to: destination:crm?follow=https://example.com => follow names the variable
        to: destination:crm?follow={next}&query=a=b => has its own query
        to: read:attachments?fields=a => It takes into
        to: read:form?fields=A=x,B=x => belongs to two fields
        to: read:table => the option fields is missing
        to: read:text?into=runId => runId is taken
        to: outbox:a?subject=b => the option to is missing
        to: outbox:a?reply=true&html=page => page must be set with constant
        pipeline: {steps: [setHeader: {name: Cc, constant: a}, to: "outbox:a?reply=true"]} => the header Cc does not reach this mail
        to: approval:await?retire=true => retire does nothing without for
        to: mailbox:imap => it works only as from: mailbox:NAME
        setVariable: {name: runKey, constant: a} => use an idempotentConsumer
        setVariable: {name: attempt, constant: a} => attempt is taken
        setVariables: {variables: [{name: "global:seen", constant: a}]} => lives in memory
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "filter: {jq: .a, steps: [to: 'durable:next']}",
        "split: {jq: ., steps: [to: 'durable:next']}",
        "choice: {when: [{jq: .a, steps: [to: 'run:signal?key=b']}], otherwise: {steps: [log: x]}}",
        "idempotentConsumer: {jq: .a, idempotentRepository: next-runs, steps: [to: 'durable:next']}"
      })
  void aWaitAfterAHandOffInsideAPattern(String pattern) {
    own.write("- " + pattern + "\n- to: run:await?key=a", NEXT);

    assertThat(refusal()).contains("Put run:await into a step of its own");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "filter: {jq: .a, steps: [to: 'durable:next', stop: {}]}\n- to: run:await?key=a",
        "choice: {when: [{jq: .a, steps: [to: 'durable:next']}], otherwise: {steps: [to: 'run:await?key=a']}}"
      })
  void aWaitOnAnotherPathThanTheHandOffIsAllowed(String steps) {
    own.write("- " + steps, NEXT);

    assertThat(catchThrowable(world::start)).isNull();
  }

  @Test
  void effectsOutsideAStepAndRunsWithoutAKey() {
    assertRefused(
        "sql:select 1?dataSource=#invoices",
        """
        to: destination:crm => outside a durable step
        to: run:alert?cause=x => outside a durable step
        to: run:signal?key=x => outside a durable step
        to: durable:next?join=true => a join cannot start a run
        to: http://127.0.0.1:1/hook => outside a durable step
        to: sql:insert into t values (1)?dataSource=#invoices => outside a durable step
        to: durable:next => Put an idempotentConsumer on next-runs
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      durable:next?delay=5s | It belongs on to: durable:NAME
      durable:next?event=alarm | event must be one of alert
      durable:next?makes=a room | makes does nothing without an undo
      durable:next?check=direct:look | check does nothing without api=true
      durable:next?undo=durable:gone | no route starts from the undo durable:gone
      durable:next?zone=UTC | zone does nothing without cron
          durable:next?every=1h&cron=0 6 * * * | either every or cron
          durable:next?every=1h&api=true | nothing else can start it
          durable:next?cron=0 0 6 * * ? | such as 0 6 * * MON-FRI, not '0 0 6 * * ?'
          durable:next?cron=0 25 * * * | such as 0 6 * * MON-FRI
          durable:next?cron=0 6 30 2 * | never comes
          durable:next?cron=0 6 * * *&zone=Berlin | zone must be a time zone
          durable:next?webhook=teams | webhook must be one of stripe
          durable:next?deadline=1h | Put it on the flow's first step
      durable:next?concurrentConsumers=0 | a whole number above 0
      destination:crm | it works only as to: destination:NAME
      """)
  void whatIsMisplacedOnAFrom(String from, String words) {
    world.set("webhooks.next.secret", "s");
    own.write("- to: durable:next", route(from, "- log: next"));

    assertThat(refusal()).contains("own.camel.yaml, line 5: ", words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      - errorHandler: {deadLetterChannel: {deadLetterUri: "durable:next"}} | at the top of a file
      - errorHandler: {defaultErrorHandler: {redeliveryPolicy: {maximumRedeliveries: 1}}} | at the top of a file
      - route: {errorHandler: {deadLetterChannel: {deadLetterUri: "durable:next"}}, from: {uri: "durable:job", steps: [log: x]}} | deadLetterChannel
      - route: {errorHandler: {noErrorHandler: {}}, from: {uri: "durable:job", steps: [log: x]}} | noErrorHandler
      - route: {errorHandler: {defaultErrorHandler: {redeliveryPolicy: {maximumRedeliveries: -1}}}, from: {uri: "durable:job", steps: [log: x]}} | without end
      - onException: {exception: [java.lang.Exception], redeliveryPolicy: {maximumRedeliveries: -1}} | without end
      - routeConfiguration: {onException: [onException: {exception: [java.lang.Error], steps: [toD: x]}]} | toD picks
      - intercept: {steps: [log: x]} | intercept changes routes
      - interceptSendToEndpoint: {uri: "destination:*", steps: [log: x]} | interceptSendToEndpoint
      - interceptFrom: {steps: [to: "destination:crm"]} | interceptFrom
      - routeConfiguration: {onCompletion: [onCompletion: {steps: [log: x]}]} | onCompletion
      """)
  void whatAppliesToAllRoutesOfAFile(String head, String words) {
    world.route("own.camel.yaml", head + "\n" + NEXT);

    assertThat(refusal().lines().skip(1))
        .singleElement()
        .asString()
        .contains("own.camel.yaml, line 1:", words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      onException | {exception: [java.lang.Exception], steps: [log: x]}
      onCompletion | {steps: [log: x]}
      interceptFrom | {steps: [log: x]}
      """)
  void whatAppliesToAFileWithoutRoutes(String name, String value) {
    world.route("errors.camel.yaml", "- " + name + ": " + value);

    assertThat(catchThrowable(world::start))
        .hasMessageContaining(
            "in routes/errors.camel.yaml: " + name + " applies only to the routes of its own file");
  }

  @Test
  void anXmlRouteHasItsLineToo() {
    world.route(
        "own.camel.xml",
        """
        <routes xmlns="http://camel.apache.org/schema/xml-io">
          <route>
            <from uri="durable:job"/>
            <wireTap
                uri="durable:job"/>
          </route>
        </routes>
        """);

    assertThat(refusal()).contains("own.camel.xml, line 4: wireTap");
  }

  @Test
  void aJoinOfRunsOfTheirOwnAndASecondWayToStartAScheduledFlow() {
    own.write(
        """
        - idempotentConsumer: {jq: .id, idempotentRepository: daily-runs, steps: [to: "durable:daily"]}
        - to: durable:next?join=true
        """,
        NEXT,
        route("durable:daily?every=1d", "- log: daily"));
    assertThat(refusal())
        .contains(
            "line 4: durable:daily has a schedule", "line 5: this join has nothing to wait for");
  }
}
