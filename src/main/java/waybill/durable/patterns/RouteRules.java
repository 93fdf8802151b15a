package waybill.durable.patterns;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.model.RedeliveryPolicyDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.errorhandler.DefaultErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.RefErrorHandlerDefinition;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Misconfigured;
import waybill.durable.DeclaredComponent;
import waybill.durable.DeclaredEndpoint;

/**
 * Refuses the routes that cannot keep the promise, and those that hold something which would be
 * ignored.
 */
public final class RouteRules {
  private static final Set<String> IN_MEMORY =
      Set.of("seda", "vm", "disruptor", "stub", "controlbus");

  private static final String ENDLESS =
      "redelivery without end, by retryWhile or a negative maximumRedeliveries, tells nobody. Give it a limit: the step is then tried again from the database.";

  private final CamelContext context;
  private final RouteGraph graph;
  private final RouteRefusals refusals;

  private RouteRules(CamelContext context, RouteGraph graph) {
    this.context = context;
    this.graph = graph;
    this.refusals = new RouteRefusals(context);
  }

  /**
   * Throws {@link Misconfigured} with the file and line of each refusal, and the durable way to
   * write it.
   */
  public static void check(CamelContext context, RouteGraph graph, List<LoadedRoute> on) {
    RouteRules rules = new RouteRules(context, graph);
    if (context.getCamelContextExtension().getErrorHandlerFactory() != null) {
      rules.refusals.addAt(
          "(?<=- )errorHandler",
          "an errorHandler at the top of a file would apply only to the files that load after it. Put it in a route or a routeConfiguration.");
    }
    graph.routes().forEach(rules::check);
    DeclaredValues values = new DeclaredValues(context);
    PlacementRules placement = new PlacementRules(graph, rules::declared, values, rules.refusals);
    placement.check();
    graph.routes().stream()
        .filter(LoadedRoute::isStep)
        .forEach(step -> rules.checkStep(step, placement));
    on.forEach(new TypoChecks(context, graph, rules::declared, values, rules.refusals)::check);
    rules.refusals.requireNone();
  }

  private void check(LoadedRoute route) {
    checkErrorHandler(route);
    route
        .tree()
        .all()
        .forEach(
            node -> {
              LoopHeaders.check(node, refusals);
              if (node.isPattern()) {
                PatternTable.refusals(node)
                    .forEach(why -> refusals.add(node, node.name() + " " + why));
                NamedClasses.refusals(context.getClassResolver(), node)
                    .forEach(why -> refusals.add(node, why));
              }
              if (node.name().equals("from") || node.name().equals("to")) {
                checkEndpoint(node, route.uriOf(node));
              } else if (node.name().equals("onException")
                  && node.all()
                      .anyMatch(
                          part ->
                              part.name().equals("retryWhile")
                                  || isEndless(part.options().get("maximumRedeliveries")))) {
                refusals.add(node, ENDLESS);
              }
            });
  }

  private void checkErrorHandler(LoadedRoute route) {
    ErrorHandlerFactory handler =
        route.definition().isErrorHandlerFactorySet()
            ? route.definition().getErrorHandlerFactory()
            : null;
    if (handler instanceof DefaultErrorHandlerDefinition plain
        && !(handler instanceof DeadLetterChannelDefinition)) {
      RedeliveryPolicyDefinition policy =
          plain.hasRedeliveryPolicy() ? plain.getRedeliveryPolicy() : null;
      if (plain.getRetryWhileRef() != null) {
        refusals.addAt("retryWhileRef", ENDLESS);
      } else if (policy != null && isEndless(policy.getMaximumRedeliveries())) {
        refusals.addAt("maximumRedeliveries(?=\\W+-)", ENDLESS);
      }
    } else if (handler != null
        && !(handler instanceof RefErrorHandlerDefinition ref
            && RefErrorHandlerDefinition.DEFAULT_ERROR_HANDLER_BUILDER.equals(ref.getRef()))) {
      String name =
          StringHelper.decapitalize(handler.getClass().getSimpleName().replace("Definition", ""));
      refusals.addAt(
          name,
          "the errorHandler "
              + name
              + " drops failed work or repeats whole routes. Use defaultErrorHandler: a failed step is kept, tried again and reported.");
    }
  }

  private static boolean isEndless(@Nullable String redeliveries) {
    return redeliveries != null && redeliveries.strip().startsWith("-");
  }

  private void checkEndpoint(RouteNode node, EndpointUri uri) {
    if (IN_MEMORY.contains(uri.scheme())) {
      refusals.add(
          node, uri.scheme() + ": keeps work in memory, where a crash loses it. Use durable:NAME.");

    } else if (isOwn(uri)) {
      try {
        context
            .getComponent(uri.scheme(), DeclaredComponent.class)
            .check(uri.path(), uri.options(), node.name().equals("from"));
      } catch (IllegalArgumentException e) {
        refusals.add(node, uri.name() + " is refused, because " + e.getMessage() + ".");
      }
    }
  }

  /**
   * Whether the URI is one of Waybill's own and can be checked. A URI with an unresolved
   * placeholder is in a flow that is turned off, and is checked once the flow is turned on.
   */
  private boolean isOwn(EndpointUri uri) {
    return context.hasComponent(uri.scheme()) instanceof DeclaredComponent
        && !uri.text().contains("{{");
  }

  /** The endpoint that is sent to, if it is one of Waybill's and its options are right. */
  private Optional<DeclaredEndpoint> declared(EndpointUri uri) {
    try {
      return isOwn(uri)
          ? Optional.of(
              context
                  .getComponent(uri.scheme(), DeclaredComponent.class)
                  .check(uri.path(), uri.options(), false))
          : Optional.empty();
    } catch (IllegalArgumentException refusedAlready) {
      return Optional.empty();
    }
  }

  private void checkStep(LoadedRoute step, PlacementRules placement) {
    RouteNode from =
        step.tree().all().filter(node -> node.name().equals("from")).findFirst().orElseThrow();
    EndpointUri input = step.input();
    for (String option : List.of("undo", "check")) {
      if (input.option(option).matches("(durable|direct):.*")
          && graph.from(input.option(option)).isEmpty()) {
        refusals.add(from, "no route starts from the " + option + " " + input.option(option) + ".");
      }
    }
    if (!input.option("undo").isEmpty() && graph.isOnlyInUndos(step)) {
      refusals.add(
          from,
          "undo does nothing on a step that is itself part of an undo. An undo is tried until it works.");
    }
    for (String option : List.of("deadline", "orderBy")) {
      if (!input.option(option).isEmpty() && !placement.mayStartRuns(step)) {
        refusals.add(
            from,
            option
                + " does nothing on a step that starts no run. Put it on the flow's first step.");
      }
    }
    if (graph
        .from(input.option("undo"))
        .filter(undo -> undo.collects() || !undo.input().option("orderBy").isEmpty())
        .isPresent()) {
      refusals.add(from, "an undo is a step of its run, so it cannot collect or have orderBy.");
    }
  }
}
