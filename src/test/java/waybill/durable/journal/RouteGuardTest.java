package waybill.durable.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Json;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** Camel's patterns around Waybill's endpoints. */
class RouteGuardTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String GROUPED =
      "aggregationStrategy: '#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy'";
  private static final String ITEM =
      route(
          "durable:item",
          "- setBody: {jq: '{id, key: variable(\"runKey\")}'}\n- to: destination:crm");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "multicast: {GROUPED, steps: [BAD, GOOD]}",
        "multicast: {GROUPED, parallelProcessing: true, steps: [GOOD, BAD]}",
        "split: {GROUPED, jq: '[1, 2]', steps: [choice: {when: [{jq: '. == 1', steps: [BAD]}], otherwise: {steps: [GOOD]}}]}",
        "multicast: {GROUPED, steps: [split: {GROUPED, jq: '[1]', streaming: true, steps: [BAD]}, GOOD]}",
        "multicast: {GROUPED, steps: [doTry: {steps: [BAD, doFinally: {steps: [GOOD]}]}]}"
      })
  void aFailedBranchFailsTheAttemptWhateverTheStrategy(String pattern) {
    own.failAt("/bad", Answer.status(400));
    long run =
        own.start(
            "- "
                + pattern
                    .replace("GROUPED", GROUPED)
                    .replace("BAD", "to: 'destination:crm?path=/bad'")
                    .replace("GOOD", "to: 'destination:crm?path=/good'")
                + "\n- setBody: {constant: end}\n- to: destination:crm?path=/after");
    assertThat(world.run(run).cause()).isEqualTo("crm answered 400");
    assertThat(own.calls()).containsExactlyInAnyOrder("/bad", "/good");

    own.finish(run);
    assertThat(own.calls()).containsExactlyInAnyOrder("/bad", "/good", "/bad", "/after");
  }

  @Test
  void aBranchThatRollsBackOrFailsTheRunIsNotSwallowed() {
    long run =
        own.start(
            "- multicast: {%s, steps: [rollback: {markRollbackOnly: true}, filter: {jq: .fail == true, steps: [to: 'run:fail?cause=no']}]}"
                .formatted(GROUPED));

    assertThat(world.run(run).cause()).endsWith("the route rolled back");
    assertThat(own.state(own.submit("{\"fail\": true}"))).isEqualTo("failed");
  }

  @Test
  void aWaitInABranchStopsAllThatFollows() {
    world.set("crm.rate-limit", "1/1m");
    long run =
        own.start(
            """
        - doTry:
            steps:
              - split: {jq: "[1, 2, 3]", parallelProcessing: true, steps: [to: "destination:crm"]}
              - doFinally: {steps: [to: "run:alert?cause=all sent"]}
        """);
    assertThat(world.count("problem")).isZero();
    own.finish(run);
    world.advance(Duration.ofMinutes(1));

    assertThat(own.bodies()).containsExactlyInAnyOrder("1", "2", "3");
    assertThat(world.alertText()).containsOnlyOnce("all sent");
  }

  @Test
  void aRedeliveryRepeatsTheFailedCallAloneThoughItStandsInADoCatch() {
    own.failAt("/second", Answer.status(503));
    own.finish(
        own.start(
            """
        - filter:
            jq: "true"
            steps:
              - doTry:
                  steps:
                    - to: destination:crm?path=/first
                    - to: durable:item
                    - throwException: {exceptionType: java.lang.ArithmeticException, message: expected}
                    - doCatch: {exception: [java.lang.ArithmeticException], steps: [to: "destination:crm?path=/second"]}
        """,
            ITEM));

    assertThat(own.calls()).containsExactly("/first", "/second", "/second", "/");
  }

  @Test
  void stepsThatAreDisabledStayOff() {
    own.finish(
        own.start(
            """
        - to: {uri: "destination:crm", disabled: true}
        - doTry: {disabled: true, steps: [to: "destination:crm", doFinally: {steps: [to: "destination:crm"]}]}
        - to: destination:crm?path=/on
        """));

    assertThat(own.calls()).containsExactly("/on");
  }

  @Test
  void anIdempotentConsumerStartsRunsOfTheirOwnInTheStepsCommit() {
    own.failAt("/parent", Answer.status(400));
    own.write(
        """
        - split:
            jq: .
            steps:
              - idempotentConsumer: {jq: .id, idempotentRepository: item-runs, steps: [to: "direct:start"]}
        - idempotentConsumer: {constant: z, idempotentRepository: item-runs, steps: [setBody: {jq: '{id: "z"}'}, to: "durable:item"]}
        - to: destination:crm?path=/parent&query=key={runKey}
        """,
        route("direct:start", "- to: durable:item"),
        ITEM);
    world.start();
    long run = own.submit("[{\"id\":\"a\"},{\"id\":\"b\"},{\"id\":\"a\"}]");
    assertThat(world.runs("item")).as("the attempt failed").isEmpty();
    own.finish(run);
    own.finish(own.submit("[{\"id\":\"b\"},{\"id\":\"c\"}]"));

    assertThat(own.crm.calls())
        .filteredOn(call -> call.path().equals("/"))
        .extracting(Receiver.Call::body)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("a", "b", "c", "z")
                .map("{\"id\":\"%1$s\",\"key\":\"%1$s\"}"::formatted)
                .toList());
    assertThat(own.crm.calls().get(0).target()).isEqualTo("/parent?key=order-17");
    assertThat(world.run(own.submit("[{\"name\":\"no id\"}]")).cause())
        .isEqualTo("the key for item-runs is empty");
  }

  @Test
  void twoHandOffsUnderOneKeyHoldTheStep() {
    long run =
        own.start(
            "- idempotentConsumer: {constant: a, idempotentRepository: item-runs, steps: [to: 'durable:item', to: 'durable:item']}",
            ITEM);

    assertThat(world.run(run).cause()).contains("twice under one key");
  }

  @Test
  void variablesCrossAHandOffAsTheyWereWhateverTheirNameOrType() {
    own.finish(
        own.start(
            """
        - setVariable: {name: subject, constant: Printer}
        - setBody: {jq: '{name: "Zoë"}'}
        - marshal: {json: {library: Jackson}}
        - setVariable: {name: request, simple: "${body}"}
        - removeProperties: {pattern: "*"}
        - to: durable:post
        """,
            route(
                "durable:post",
                "- setBody: {variable: request}\n- to: destination:crm?path=/{subject}/{runKey}")));

    assertThat(own.calls()).containsExactly("/Printer/order-17");
    assertThat(own.bodies()).containsExactly("{\"name\":\"Zoë\"}");
  }

  @Test
  void aVariableThatCannotBeStoredIsNamed() {
    long run =
        own.start("- setVariable: {name: engine, simple: '${exchange}'}\n- to: durable:item", ITEM);

    assertThat(world.run(run).cause()).startsWith("the variable engine cannot be stored");
    assertThatThrownBy(() -> Json.of(List.of(world.camel())))
        .as("no getter of the engine is called")
        .hasMessageContaining("an object of the type");
  }

  @Test
  void anAttemptEndsAfterAnErrorThatCamelDoesNotCatch() {
    long run =
        own.start(
            """
            - setBody: {jq: '"a" * 200000'}
            - filter: {simple: "${body} regex '(a|b)*'", steps: [to: 'destination:crm']}""");

    assertThat(world.run(run).cause())
        .startsWith("step job failed: ")
        .endsWith("StackOverflowError");
  }

  @Test
  void anAttemptEndsThoughTheDatabaseRefusesItsOutcome() {
    own.write("- to: destination:crm\n- to: durable:item", ITEM);
    world.start();
    world
        .store()
        .db()
        .change(
            sql -> sql.update("alter table step add constraint no_item check (name <> 'item')"));
    long run = own.submit("{}");
    assertThat(world.alertText()).contains("the outcome of the step job could not be stored");

    world.store().db().change(sql -> sql.update("alter table step drop constraint no_item"));
    own.finish(run);
    assertThat(own.calls()).hasSize(2);
  }

  @Test
  void stepsThatWaitForADestinationGoOnWhenItIsRenamed() {
    world.set("crm.rate-limit", "1/1d");
    own.start("- to: destination:crm");
    long waiting = own.submit("{}");
    world.unset("crm.");
    world.set("sales.url", own.crm.url());
    own.write("- to: destination:sales");
    world.restart();
    world.settle();

    assertThat(own.state(waiting)).isEqualTo("done");
  }

  @Test
  void aRouteFromATemplateIsGuardedToo() {
    own.crm.answerFirst(Answer.HANG_UP);
    world.route(
        "own.camel.yaml",
        """
        - routeTemplate:
            id: post
            parameters: [name: step, name: service]
            from: {uri: "durable:{{step}}", steps: [to: "destination:{{service}}"]}
        - templatedRoute:
            routeTemplateRef: post
            parameters: [{name: step, value: job}, {name: service, value: crm}]
        """);
    world.start();

    assertThat(own.state(own.submit("{}"))).isEqualTo("held");
  }

  @Test
  void theManualsOrderGivesEachItemARunOfItsOwn() {
    world.set("shop.url", own.crm.url());
    world.route("order.camel.yaml", Manual.example("routes.md", "order"));
    world.start();
    world.submit("order", "{\"items\":[{\"id\":7},{\"id\":\"a\"}]}", "first", "second");
    world.settle();

    assertThat(own.calls()).containsExactlyInAnyOrder("PUT /items/7", "PUT /items/a");
  }

  @Test
  void aSplitAfterAnInnerTryIsNotRedeliveredAsAWhole() {
    own.failAt("/second", Answer.status(503));
    long run =
        own.start(
            """
        - doTry:
            steps:
              - doTry:
                  steps:
                    - log: inner
                    - doFinally: {steps: [log: over]}
              - split:
                  jq: "[1]"
                  steps:
                    - to: destination:crm?path=/first
                    - to: destination:crm?path=/second
              - doFinally: {steps: [log: over]}
        """);
    own.finish(run);

    assertThat(own.calls()).hasSize(3).filteredOn(call -> call.contains("/first")).hasSize(1);
  }
}
