package waybill.durable.patterns;

import static java.util.Map.entry;
import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Which of Camel's patterns keep the promise, and with which options. docs/routes.md has the same
 * table.
 */
final class PatternTable {
  private static final String BRANCHES =
      "aggregationStrategy aggregationStrategyMethodName aggregationStrategyMethodAllowNull onPrepare parallelAggregate parallelProcessing stopOnException streaming synchronous";

  /** Each kept pattern, with its kept options. */
  static final Map<String, String> KEPT =
      Map.ofEntries(
          entry(
              "route",
              "autoStartup group logMask messageHistory nodePrefixId precondition routeConfigurationId startupOrder streamCache template trace"),
          entry("bean", "beanType method ref scope"),
          entry("choice", "precondition"),
          entry(
              "claimCheck",
              "aggregationStrategy aggregationStrategyMethodName filter key operation"),
          entry("convertBodyTo", "charset mandatory type"),
          entry("convertHeaderTo", "charset mandatory name toName type"),
          entry("convertVariableTo", "charset mandatory name toName type"),
          entry("delay", "asyncDelayed callerRunsWhenRejected"),
          entry("doCatch", ""),
          entry("doFinally", ""),
          entry("doTry", ""),
          entry("filter", "statusPropertyName"),
          entry("idempotentConsumer", "idempotentRepository"),
          entry("log", "logLanguage logName logger loggingLevel marker message"),
          entry("loop", "copy doWhile onPrepare"),
          entry("marshal", "variableReceive variableSend"),
          entry("multicast", BRANCHES),
          entry(
              "onException",
              "onExceptionOccurredRef onRedeliveryRef useOriginalBody useOriginalMessage"),
          entry("pipeline", ""),
          entry("process", "ref"),
          entry("removeHeader", "name"),
          entry("removeHeaders", "excludePattern pattern"),
          entry("removeProperties", "excludePattern pattern"),
          entry("removeProperty", "name"),
          entry("removeVariable", "name"),
          entry("rollback", "markRollbackOnly markRollbackOnlyLast message"),
          entry("script", ""),
          entry("setBody", ""),
          entry("setExchangePattern", "pattern"),
          entry("setHeader", "name"),
          entry("setHeaders", ""),
          entry("setProperty", "name"),
          entry("setVariable", "name"),
          entry("setVariables", ""),
          entry("sort", "comparator"),
          entry("split", BRANCHES + " delimiter"),
          entry("step", ""),
          entry("stop", ""),
          entry("throwException", "exceptionType message ref"),
          entry("to", "pattern uri variableReceive variableSend"),
          entry("transform", ""),
          entry("unmarshal", "allowNullBody variableReceive variableSend"),
          entry("validate", "predicateExceptionFactory"));

  /** Each refused pattern, with why and the durable way to write it. */
  static final Map<String, String> REFUSED =
      Stream.of(
              entry(
                  "aggregate resequence",
                  "keeps work in memory, where a crash loses it. Use collect or orderBy on from: durable:NAME. Gather the results of hand-offs with to: durable:NAME?join=true, or those of one step with an aggregationStrategy on its split or multicast."),
              entry(
                  "wireTap threads onCompletion",
                  "runs work that its step does not wait for, so a crash loses it. Use to: durable:NAME, which does not wait either."),
              entry(
                  "toD recipientList routingSlip dynamicRouter serviceCall kamelet",
                  "picks its endpoint at run time, where start-up cannot check it. Use a choice with a to for each endpoint, and {variable} in a destination's path."),
              entry(
                  "enrich",
                  "picks its endpoint at run time, where start-up cannot check it. Use to with variableReceive, which leaves the body as it is."),
              entry(
                  "poll pollEnrich",
                  "takes a message that a failed attempt would lose. Give that source a route of its own, which hands off to durable:NAME."),
              entry(
                  "throttle",
                  "counts in memory, so a restart or a second node passes the limit. Use the destination's rate-limit setting."),
              entry("sample", "drops work. Use a filter, which says what is dropped."),
              entry(
                  "circuitBreaker loadBalance",
                  "repeats or abandons calls that may have had their effect. Use to: destination:NAME, which waits out an outage."),
              entry(
                  "saga transacted",
                  "keeps its state in memory. Use undo=durable:NAME on each step."),
              entry(
                  "pausable resumable",
                  "keeps its position outside the run. Pause the flow in the console, and give work its key with an idempotentConsumer."),
              entry(
                  "intercept interceptFrom interceptSendToEndpoint policy",
                  "changes routes in ways that start-up cannot check. Put the shared steps into a direct: route, and call it."),
              entry(
                  "tokenizer transformDataType",
                  "needs a component that start-up cannot check. Use split or setBody with jq."))
          .flatMap(
              group ->
                  Stream.of(group.getKey().split(" ")).map(name -> entry(name, group.getValue())))
          .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));

  private static final Map<String, String> WHY_NOT =
      Map.of(
          "timeout",
              "would go on without the branches that are late. Use the destination's response-timeout, or a deadline.",
          "shareUnitOfWork",
              "hides how each branch ends. Leave it out: a failed branch fails the attempt anyway.",
          "executorService",
              "may drop branches. Use parallelProcessing, or hand each branch off to durable:NAME.",
          "breakOnShutdown",
              "would count a loop that was cut short as done. Leave it out: the step runs again after a restart.");

  private PatternTable() {}

  /** Why the pattern is refused as it is written, in words that follow its name. */
  static Stream<String> refusals(RouteNode node) {
    String kept = KEPT.get(node.name());
    if (kept == null) {
      return Stream.of(
          REFUSED.getOrDefault(
              node.name(),
              "is not known to keep the promise. Use the patterns that docs/routes.md lists."));
    }
    if (isOn(node, "parallelProcessing") && isOn(node, "stopOnException")) {
      return Stream.of(
          "with parallelProcessing and stopOnException ends while its calls are under way. Leave out stopOnException.");
    }
    List<String> known = List.of((kept + " disabled").split(" "));
    return node.options().keySet().stream()
        .filter(
            option ->
                !known.contains(option)
                    && (isOn(node, option) || node.name().equals("idempotentConsumer")))
        .map(
            option ->
                "with "
                    + option
                    + " "
                    + WHY_NOT.getOrDefault(
                        option, "is not known to keep the promise. Leave that option out."));
  }

  private static boolean isOn(RouteNode node, String option) {
    return !node.options().getOrDefault(option, "false").equals("false");
  }
}
