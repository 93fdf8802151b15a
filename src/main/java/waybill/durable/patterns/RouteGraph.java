package waybill.durable.patterns;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.camel.CamelContext;
import org.apache.camel.model.Model;
import waybill.base.Digest;
import waybill.durable.dispatch.StepRoutes;
import waybill.durable.journal.RunKeys;

/** The loaded routes, and how they pass work to each other. */
public final class RouteGraph {
  private final List<LoadedRoute> routes;

  public RouteGraph(CamelContext context) {
    Model model = context.getCamelContextExtension().getContextPlugin(Model.class);
    routes =
        model.getRouteDefinitions().stream().map(route -> new LoadedRoute(route, context)).toList();
  }

  public List<LoadedRoute> routes() {
    return routes;
  }

  /** The route that starts from an endpoint such as {@code durable:lead}. */
  public Optional<LoadedRoute> from(String endpoint) {
    return routes.stream().filter(route -> route.input().name().equals(endpoint)).findFirst();
  }

  /** What an attempt of the step needs to know of its routes. */
  public StepRoutes describe(LoadedRoute step) {
    Set<LoadedRoute> called = reach(List.of(step), (from, to) -> !to.isStep() && from.sendsTo(to));
    List<LoadedRoute> before = routes.stream().filter(route -> route.feeds(step)).toList();
    return new StepRoutes(
        Digest.of(called.stream().map(LoadedRoute::source).toArray(String[]::new)),
        step.collects()
            || (!before.isEmpty()
                && before.stream()
                    .allMatch(route -> route.sendsTo(step) && route.buildsBodyFor(step))),
        called.stream().anyMatch(LoadedRoute::catchesFailures));
  }

  /** A digest of the names and steps of all routes that the flow's runs can reach. */
  public String digestOfFlow(LoadedRoute flow) {
    return Digest.of(
        reach(List.of(flow), LoadedRoute::feeds).stream()
            .map(route -> route.input().name() + route.source())
            .toArray(String[]::new));
  }

  /** Whether runs can begin at the step. */
  public boolean isFlow(LoadedRoute step) {
    String repository = step.input().path() + RunKeys.SUFFIX;
    return step.isEntrance()
        || step.collects()
        || reach(List.of(step), (to, from) -> !from.isStep() && from.sendsTo(to)).stream()
            .anyMatch(route -> !route.isStep() && !route.input().scheme().equals("direct"))
        || routes.stream()
            .anyMatch(
                route ->
                    route
                        .texts()
                        .anyMatch(
                            text ->
                                route
                                    .resolve(text)
                                    .replaceFirst("^#(bean:)?", "")
                                    .equals(repository)));
  }

  boolean leadsTo(LoadedRoute start, LoadedRoute route) {
    return reach(List.of(start), LoadedRoute::feeds).contains(route);
  }

  /** Whether the step is an undo, or one that an undo hands off to. */
  boolean isInUndos(LoadedRoute step) {
    List<LoadedRoute> undos =
        routes.stream().flatMap(route -> from(route.input().option("undo")).stream()).toList();
    return reach(undos, LoadedRoute::sendsTo).contains(step);
  }

  boolean isOnlyInUndos(LoadedRoute step) {
    return isInUndos(step)
        && reach(List.of(step), (to, from) -> from.sendsTo(to)).stream()
            .allMatch(route -> !route.isEntrance() && isInUndos(route));
  }

  /**
   * Gives the start routes and all that can be reached from them by the link. Adding an unrelated
   * route does not change their order, so a digest of them is stable.
   */
  private Set<LoadedRoute> reach(
      Collection<LoadedRoute> start, BiPredicate<LoadedRoute, LoadedRoute> link) {
    Set<LoadedRoute> found = new LinkedHashSet<>(start);
    Deque<LoadedRoute> open = new ArrayDeque<>(start);
    while (!open.isEmpty()) {
      LoadedRoute from = open.remove();
      routes.stream()
          .filter(to -> link.test(from, to))
          .sorted(Comparator.comparing(route -> route.input().name()))
          .filter(found::add)
          .forEach(open::add);
    }
    return found;
  }
}
