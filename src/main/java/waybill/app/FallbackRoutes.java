package waybill.app;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.jboss.logging.Logger;
import waybill.base.settings.Misconfigured;
import waybill.durable.patterns.RouteGraph;
import waybill.operate.alert.AlertRaiser;
import waybill.operate.api.Features;

/** The built-in routes that Waybill's own work needs, for a routes folder that has none for it. */
final class FallbackRoutes {
  private static final Logger LOG = Logger.getLogger(FallbackRoutes.class);
  private static final List<String> FILES =
      List.of("approval-mails.camel.yaml", "callback.camel.yaml");
  private static final String ALERTS = "alert.camel.xml";

  private FallbackRoutes() {}

  /** Adds what is missing, and gives all the routes. */
  static RouteGraph addTo(CamelContext context, Features features) {
    RouteGraph own = new RouteGraph(context);
    if (own.routes().isEmpty()) {
      throw new Misconfigured(
          "The routes folder has no .yaml or .xml route. Fill it, or remove it.");
    }
    Set<String> inputs = own.routes().stream().map(route -> route.input().name()).collect(toSet());
    List<String> files = new ArrayList<>(FILES);
    files.addAll(features.gather(feature -> feature.neededRouteFiles(inputs)));
    if (own.routes().stream()
        .noneMatch(route -> route.input().option("event").equalsIgnoreCase("alert"))) {
      if (inputs.contains("durable:" + AlertRaiser.FLOW)) {
        throw new Misconfigured(
            "No route gets the alerts. Add event=alert to the route from durable:alert, or give that step another name.");
      }
      files.add(ALERTS);
    }
    try {
      for (String file : files) {
        addMissing(context, file, inputs);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return new RouteGraph(context);
  }

  /** A route called NAME-intake goes with the step NAME, to which it hands its work. */
  private static void addMissing(CamelContext context, String file, Set<String> inputs)
      throws Exception {
    Resource resource = ResourceHelper.resolveResource(context, "classpath:routes/" + file);
    for (RoutesBuilder builder :
        PluginHelper.getRoutesLoader(context).findRoutesBuilders(List.of(resource))) {
      List<RouteDefinition> routes = ((RouteBuilder) builder).configureRoutes(context).getRoutes();
      routes.removeIf(
          route -> {
            String name = route.getRouteId().replaceFirst("-intake$", "");
            return inputs.contains("durable:" + name) || inputs.contains("direct:" + name);
          });
      if (!routes.isEmpty()) {
        LOG.infof(
            "Using the built-in routes for %s",
            routes.stream().map(RouteDefinition::getRouteId).collect(joining(", ")));
        routes.forEach(route -> route.setId("built-in-" + route.getRouteId()));
        context.addRoutes(builder);
      }
    }
  }
}
