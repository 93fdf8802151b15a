package waybill.app;

import static java.util.Objects.requireNonNullElse;

import io.quarkus.runtime.ImageMode;
import java.util.ArrayList;
import java.util.List;
import org.apache.camel.FailedToCreateRouteException;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.Resource;
import org.jspecify.annotations.Nullable;
import waybill.durable.patterns.NamedClasses;
import waybill.durable.patterns.RouteRefusals;

/** A route that cannot be loaded, in an integrator's terms. */
final class RouteErrors {
  private RouteErrors() {}

  /**
   * Where the mistake is, and each distinct message of the chain. A parser's own names the line.
   */
  static String describe(Throwable failure, List<RouteDefinition> routes) {
    List<String> messages = new ArrayList<>();
    for (Throwable each = failure; each != null; each = each.getCause()) {
      String message = requireNonNullElse(each.getMessage(), each.toString());
      if (each instanceof FailedToCreateRouteException broken) {
        routes.stream()
            .filter(route -> broken.getRouteId().equals(route.getRouteId()))
            .forEach(route -> messages.add(place(route, message)));
      } else if (!message.equals(String.valueOf(each.getCause()))
          && messages.stream().noneMatch(m -> m.contains(message))) {
        messages.add(message);
      }
      if (each.getCause() == null
          && each instanceof ReflectiveOperationException
          && ImageMode.current().isNativeImage()) {
        messages.add(NamedClasses.ONLY_LISTED);
      }
    }
    return RouteRefusals.message(messages);
  }

  /** Camel's message marks the step that it could not build with arrows. */
  private static String place(RouteDefinition route, String message) {
    int line =
        route.getOutputs().stream()
            .filter(step -> message.contains(">>> " + step + " <<<"))
            .map(ProcessorDefinition::getLineNumber)
            .findFirst()
            .orElse(route.getInput().getLineNumber());
    return "in %s, line %d, route %s:"
        .formatted(name(route.getResource()), line, route.getRouteId());
  }

  static String name(@Nullable Resource file) {
    return file == null ? "" : RouteRefusals.fileName(file.getLocation());
  }
}
