package waybill.app;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import waybill.base.settings.Settings;
import waybill.durable.patterns.EndpointUri;
import waybill.durable.patterns.LoadedRoute;
import waybill.operate.console.RouteOutline;

/** The routes that are on, as the console draws them. */
record RouteOutlines(Collection<LoadedRoute> routes) {
  List<RouteOutline> all() {
    return routes.stream()
        .filter(route -> !route.input().scheme().equals("direct"))
        .map(this::of)
        .toList();
  }

  private RouteOutline of(LoadedRoute route) {
    Set<String> uses = new LinkedHashSet<>();
    collect(route, uses);
    return new RouteOutline(
        route
            .input()
            .text()
            .replaceFirst("(?s)\\?.*", "")
            .replaceFirst("(?s)^sql:.* from (\\w+).*", "sql:$1")
            .replaceFirst("//.*", ""),
        uses.stream().filter(uri -> !uri.matches("(durable|direct):.*|run:describe")).toList(),
        uses.stream().filter(uri -> uri.startsWith("durable:")).toList(),
        route.input().options().get("undo"),
        route.targets().stream()
            .filter(uri -> uri.scheme().equals("read"))
            .limit(1)
            .flatMap(uri -> Settings.listOf(uri.option("fields")).stream())
            .map(field -> field.replaceFirst("(?s)=.*", "").strip())
            .toList());
  }

  /** Only a URI's scheme and first word: the rest may hold a secret. */
  private static String shown(EndpointUri uri) {
    return uri.text().replaceFirst("(?s)^([\\w-]+:[\\w-]*).*", "$1");
  }

  private void collect(LoadedRoute route, Set<String> uses) {
    for (String uri : route.targets().stream().map(RouteOutlines::shown).toList()) {
      if (uses.add(uri) && uri.startsWith("direct:")) {
        routes.stream()
            .filter(other -> other.input().name().equals(uri))
            .forEach(other -> collect(other, uses));
      }
    }
  }
}
