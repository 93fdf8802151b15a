package waybill.durable.patterns;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.camel.CamelContext;
import waybill.durable.DeclaredComponent;

/** Finds the calls that wait for a person when their outcome is unknown. */
public final class UnsafeCalls {
  private final RouteGraph graph;
  private final SourceLines source;
  private final Predicate<String> declaresKey;
  private final Set<String> found = new LinkedHashSet<>();
  private final Set<LoadedRoute> entered = new HashSet<>();
  private boolean looked;

  private UnsafeCalls(CamelContext context, RouteGraph graph, Predicate<String> declaresKey) {
    this.graph = graph;
    this.source = new SourceLines(context);
    this.declaresKey = declaresKey;
  }

  /**
   * Gives each call's place, with the ways to make it safe.
   *
   * @param declaresKey whether the settings of the destination with that name declare a key
   */
  public static List<String> in(
      CamelContext context,
      RouteGraph graph,
      List<LoadedRoute> routes,
      Predicate<String> declaresKey) {
    UnsafeCalls calls = new UnsafeCalls(context, graph, declaresKey);
    for (LoadedRoute route : routes) {
      if (route.isStep()) {
        calls.looked = false;
        calls.walk(route);
      }
    }
    return List.copyOf(calls.found);
  }

  private void walk(LoadedRoute route) {
    if (entered.add(route)) {
      route
          .tree()
          .all()
          .filter(node -> node.name().equals("to"))
          .forEach(node -> visit(node, route.uriOf(node)));
      entered.remove(route);
    }
  }

  private void visit(RouteNode node, EndpointUri uri) {
    String method = uri.options().getOrDefault("method", "POST").strip().toUpperCase(Locale.ROOT);
    if (uri.scheme().equals("direct")) {
      graph.from(uri.name()).ifPresent(this::walk);
    } else if (uri.scheme().equals("destination")) {
      looked |= method.equals("GET");
      if (method.matches("POST|PATCH")
          && !uri.option("repeatable").equalsIgnoreCase("true")
          && !(looked && uri.option("redeliver").equalsIgnoreCase("false"))
          && !declaresKey.test(uri.path())) {
        note(
            node,
            "the " + method + " to " + uri.path(),
            "If the service recognises a repeat, set waybill.%s.idempotency-header or .idempotency-field. If a repeat does no harm, add repeatable=true."
                .formatted(uri.path()));
      }
    } else if (StockEndpoints.reachesOutside(uri.scheme())
        && !(source.context().hasComponent(uri.scheme()) instanceof DeclaredComponent)) {
      if (uri.scheme().equals("sql")
          ? StockEndpoints.isQuery(uri.path())
          : uri.option("httpMethod").equalsIgnoreCase("GET")) {
        looked = true;
      } else {
        note(
            node,
            "a change through " + uri.scheme() + ":",
            "Only a destination: can declare a key.");
      }
    }
  }

  private void note(RouteNode node, String call, String advice) {
    found.add(
        source.placeOf(node) + ": " + call + " waits for a person if its reply is lost. " + advice);
  }
}
