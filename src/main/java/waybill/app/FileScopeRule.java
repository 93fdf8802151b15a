package waybill.app;

import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.builder.RouteBuilderLifecycleStrategy;
import org.apache.camel.model.RoutesDefinition;
import waybill.base.settings.Misconfigured;
import waybill.durable.patterns.RouteRefusals;

/**
 * Refuses what applies to the routes of its own file, if that file has none. Camel keeps nothing of
 * such a file, so this is checked while it loads.
 */
final class FileScopeRule implements RouteBuilderLifecycleStrategy {
  @Override
  public void afterConfigure(RouteBuilder builder) {
    RoutesDefinition file = builder.getRouteCollection();
    if (file.getRoutes().isEmpty()) {
      Stream.of(
              file.getOnExceptions(),
              file.getOnCompletions(),
              file.getIntercepts(),
              file.getInterceptFroms(),
              file.getInterceptSendTos())
          .flatMap(List::stream)
          .findFirst()
          .ifPresent(
              element -> {
                throw new Misconfigured(
                    RouteRefusals.message(
                        List.of(
                            "in %s: %s applies only to the routes of its own file, which has none. Put it in a routeConfiguration."
                                .formatted(
                                    RouteErrors.name(builder.getResource()),
                                    element.getShortName()))));
              });
    }
  }
}
