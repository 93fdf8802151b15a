package waybill.durable.patterns;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.RunKeys;

/**
 * Follows each path through the routes, {@code direct:} calls included, and refuses patterns and
 * endpoints that are allowed in general, but not where they stand.
 */
final class PlacementRules {
  private static final Pattern BLIND_INSERT =
      Pattern.compile("(?is)\\s*insert\\b(?!.*\\b(on\\s+conflict|not\\s+exists)\\b).*");

  /** What is known at one point of a path through the routes. */
  private static final class Scope {
    /** The step that the path began in. Null in a route that takes work in, or checks it. */
    @Nullable LoadedRoute step;

    /** Inside an idempotentConsumer: the flow whose runs it asks about. */
    @Nullable String flow;

    /** Whether a run that starts here would have a key of its own. */
    boolean keyed;

    boolean repeated;

    /** Whether every path to this point has handed off or signalled. */
    boolean handedOff;

    /** Whether some path to this point has, such as the one through a filter. */
    boolean mayHaveHandedOff;

    /** A header that is meant for a mail, and that no call has taken yet. */
    @Nullable String mailHeader;

    List<LoadedRoute> through = List.of();

    void noteHandOff() {
      handedOff = true;
      mayHaveHandedOff = true;
    }

    Scope inner() {
      Scope inner = new Scope();
      inner.step = step;
      inner.flow = flow;
      inner.keyed = keyed;
      inner.repeated = repeated;
      inner.handedOff = handedOff;
      inner.mayHaveHandedOff = mayHaveHandedOff;
      inner.through = through;
      inner.mailHeader = mailHeader;
      return inner;
    }
  }

  private final RouteGraph graph;
  private final DeclaredValues values;
  private final Function<EndpointUri, Optional<DeclaredEndpoint>> declared;
  private final RouteRefusals refusals;
  private final Set<String> startRuns = new HashSet<>();
  private final Set<String> addSteps = new HashSet<>();
  private final List<String> handOffs = new ArrayList<>();

  /** The joins of the step that is being followed, and whether it hands off anything to join. */
  private final List<RouteNode> joins = new ArrayList<>();

  private boolean hasBranches;

  PlacementRules(
      RouteGraph graph,
      Function<EndpointUri, Optional<DeclaredEndpoint>> declared,
      DeclaredValues values,
      RouteRefusals refusals) {
    this.graph = graph;
    this.values = values;
    this.declared = declared;
    this.refusals = refusals;
  }

  void check() {
    for (LoadedRoute route : graph.routes()) {
      if (!route.input().scheme().equals("direct")) {
        Scope scope = new Scope();
        scope.step = route.isStep() ? route : null;
        joins.clear();
        hasBranches = false;
        scope.keyed = route.input().scheme().equals("mailbox");
        walk(route, scope);
        if (!hasBranches) {
          joins.forEach(
              join ->
                  refusals.add(
                      join,
                      "this join has nothing to wait for. It waits for the other hand-offs of its step, and not for runs that an idempotentConsumer starts."));
        }
      }
      graph.from(route.input().option("check")).ifPresent(check -> walk(check, new Scope()));
    }
  }

  /** Whether that step may be the first of a run. Valid only after {@link #check}. */
  boolean mayStartRuns(LoadedRoute step) {
    String name = step.input().path();
    return step.input().option("api").equals("true")
        || step.isScheduled()
        || step.collects()
        || step.webhook().isPresent()
        || startRuns.contains(name)
        || !(addSteps.contains(name) || graph.isOnlyInUndos(step) || step.isEntrance());
  }

  private void walk(LoadedRoute route, Scope scope) {
    List<LoadedRoute> before = scope.through;
    if (!before.contains(route)) {
      scope.through = Stream.concat(before.stream(), Stream.of(route)).toList();
      route.tree().children().forEach(node -> visit(route, node, scope));
      scope.through = before;
    }
  }

  private void visit(LoadedRoute route, RouteNode node, Scope scope) {
    node.variablesSet().forEach(name -> checkVariable(node, name, scope));
    MailRules.mailHeaderSetBy(node).ifPresent(header -> scope.mailHeader = header);
    if (node.name().startsWith("removeHeader")) {
      scope.mailHeader = null;
    }
    Scope inner = scope.inner();
    switch (node.name()) {
      case "to" -> send(node, route.uriOf(node), scope);
      case "idempotentConsumer" -> ownRuns(route, node, inner);
      case "stop" -> scope.mayHaveHandedOff = false;
      case "choice" -> {
        boolean before = scope.mayHaveHandedOff;
        for (RouteNode branch : node.children()) {
          inner.mayHaveHandedOff = before;
          visit(route, branch, inner);
          scope.mayHaveHandedOff |= inner.mayHaveHandedOff;
        }
        scope.keyed |= inner.keyed;
      }
      case "setVariables" -> {} // its parts have no line of their own
      case "split", "loop" -> {
        inner.keyed = false;
        inner.repeated = true;
        node.children().forEach(child -> visit(route, child, inner));
      }
      case "onException" -> {
        // Camel adds a global handler to routes outside a step too. It is not checked there: if it
        // fails there, that is reported at run time.
        if (scope.step != null) {
          inner.flow = null;
          node.children().forEach(child -> visit(route, child, inner));
        }
      }
      default -> {
        node.children().forEach(child -> visit(route, child, inner));
        scope.keyed |= inner.keyed;
      }
    }
    if (!Set.of("to", "stop", "onException").contains(node.name())) {
      scope.mayHaveHandedOff |= inner.mayHaveHandedOff;
    }
  }

  private void checkVariable(RouteNode node, String name, Scope scope) {
    if (name.equals(ExchangePayloads.RUN_KEY) && scope.step == null) {
      scope.keyed = true;
    } else if (name.equals(ExchangePayloads.RUN_KEY)) {
      refusals.add(
          node,
          "a step cannot change runKey. To start a run with another key, use an idempotentConsumer on FLOW-runs.");
    } else if (values.isReserved(name)) {
      refusals.add(
          node, "the variable name " + name + " is taken: Waybill sets it. Choose another.");
    } else if (name.contains(":") && !name.contains("{")) {
      refusals.add(
          node,
          "the variable "
              + name
              + " lives in memory, and crosses no hand-off. Use a name without a colon.");
    }
  }

  private void ownRuns(LoadedRoute route, RouteNode node, Scope inner) {
    String repository =
        route.resolve(node.option("idempotentRepository")).replaceFirst("^#(bean:)?", "");
    if (!repository.endsWith(RunKeys.SUFFIX)) {
      refusals.add(
          node,
          "idempotentConsumer stores its key apart from the work, so a crash loses the work. Use idempotentRepository: FLOW-runs around to: durable:FLOW.");
      return;
    }
    String flow = repository.substring(0, repository.length() - RunKeys.SUFFIX.length());
    inner.flow = flow;
    inner.keyed = true;
    int before = handOffs.size();
    node.children().forEach(child -> visit(route, child, inner));
    if (!handOffs.subList(before, handOffs.size()).contains(flow)) {
      refusals.add(
          node,
          "idempotentConsumer on "
              + repository
              + " remembers nothing without to: durable:"
              + flow
              + " inside it.");
    }
  }

  private void send(RouteNode node, EndpointUri uri, Scope scope) {
    if (uri.scheme().equals("direct")) {
      graph.from(uri.name()).ifPresent(route -> walk(route, scope));
    } else if (uri.scheme().equals("durable")) {
      handOff(node, uri, scope);
    } else if (!uri.text().contains("{{") && !refusals.has(node)) {
      Optional<DeclaredEndpoint> own = declared.apply(uri);
      String name = own.isPresent() ? uri.name() : uri.scheme() + ":";
      boolean changes =
          own.map(DeclaredEndpoint::hasEffect).orElseGet(() -> stockChanges(uri, scope));
      if (scope.step == null && (changes || own.filter(DeclaredEndpoint::needsStep).isPresent())) {
        refusals.add(
            node,
            name
                + " is outside a durable step, where nothing keeps it from happening twice. Hand off to durable:NAME, and call it there.");
      } else if (scope.step != null && scope.flow != null && changes) {
        refuseBesideOwnRun(node, name, scope.flow);
      } else if (scope.step != null) {
        checkInStep(node, uri, scope.step, scope);
      }
    }
  }

  /**
   * Whether a call through one of Camel's own components counts as a change. Outside a step, the
   * only SQL that counts is an unguarded insert, since a route may claim its rows with an update.
   */
  private static boolean stockChanges(EndpointUri uri, Scope scope) {
    if (uri.scheme().equals("sql")) {
      return scope.step == null
          ? BLIND_INSERT.matcher(uri.path()).matches()
          : !StockEndpoints.isQuery(uri.path());
    }
    return StockEndpoints.reachesOutside(uri.scheme())
        && !uri.option("httpMethod").equalsIgnoreCase("GET");
  }

  private void checkInStep(RouteNode node, EndpointUri uri, LoadedRoute step, Scope scope) {
    if (uri.scheme().equals("outbox")) {
      MailRules.refusal(graph, uri, scope.mailHeader).ifPresent(why -> refusals.add(node, why));
    } else if (uri.scheme().matches("destination|smtps?|https?|sql")) {
      scope.mailHeader = null;
    }
    if (uri.name().equals("run:keep") && !graph.isInUndos(step)) {
      refusals.add(node, "run:keep works only in an undo.");
    } else if (uri.name().equals("run:keep") && scope.handedOff) {
      refusals.add(
          node,
          "run:keep ends the run, so the hand-off before it would be lost. Put run:keep into the last step.");
    } else if (uri.name().matches("(run|approval):(await|ask)") && scope.mayHaveHandedOff) {
      refusals.add(
          node,
          "the hand-off or signal before this %1$s would be held back until the wait is over. Put %1$s into a step of its own."
              .formatted(uri.name()));
    } else if (uri.name().equals("run:signal")) {
      scope.noteHandOff();
    }
  }

  private void handOff(RouteNode node, EndpointUri uri, Scope scope) {
    handOffs.add(uri.path());
    scope.noteHandOff();
    boolean startsRun = scope.step == null || uri.path().equals(scope.flow);
    (startsRun ? startRuns : addSteps).add(uri.path());
    Optional<LoadedRoute> target = graph.from(uri.name());
    Optional<String> misfit =
        target.flatMap(
            step -> HandOffRules.refusal(graph, startsRun ? null : scope.step, uri, step));
    if (misfit.isPresent()) {
      refusals.add(node, misfit.get());
      return;
    }
    boolean join = uri.option("join").equalsIgnoreCase("true");
    hasBranches |= !join && !startsRun && target.filter(LoadedRoute::collects).isEmpty();
    if (join && startsRun) {
      refusals.add(
          node,
          "a join cannot start a run. It belongs in a step, after the hand-offs that it waits for.");
    } else if (join && scope.repeated) {
      refusals.add(
          node,
          "a step has one join, and this one is in a split or loop. Put it after that, or hand each item off to a step that joins.");
    } else if (join) {
      joins.add(node);
    }
    if (startsRun && !scope.keyed) {
      refusals.add(
          node,
          "the runs that start at "
              + uri.name()
              + " have no key of their own, so work could be lost or done twice. Put an idempotentConsumer on "
              + uri.path()
              + RunKeys.SUFFIX
              + " right around the hand-off.");
    } else if (!startsRun && scope.flow != null) {
      refuseBesideOwnRun(node, uri.name(), scope.flow);
    }
  }

  private void refuseBesideOwnRun(RouteNode node, String name, String flow) {
    refusals.add(
        node,
        name
            + " could happen twice for one key, which covers only the hand-off to durable:"
            + flow
            + ". Move it into that step.");
  }
}
