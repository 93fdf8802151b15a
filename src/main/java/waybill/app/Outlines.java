package waybill.app;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import waybill.console.RouteOutline;

/** The routes that are on, as the console draws them. */
record Outlines(Collection<RouteText> routes) {
  List<RouteOutline> all() {
    return routes.stream()
        .filter(route -> !route.input().startsWith("direct:"))
        .map(this::of)
        .toList();
  }

  private RouteOutline of(RouteText route) {
    Set<String> uses = new LinkedHashSet<>();
    collect(route, uses);
    return new RouteOutline(
        route
            .input()
            .replaceFirst("\\?.*", "")
            .replaceFirst("(?s)^sql:.* from (\\w+).*", "sql:$1")
            .replaceFirst("//.*", ""),
        uses.stream().filter(uri -> !uri.matches("(durable|direct):.*")).toList(),
        uses.stream().filter(uri -> uri.startsWith("durable:")).toList(),
        route.find("[?;]undo=(durable:[\\w-]+)").map(undo -> undo.group(1)).findAny().orElse(null));
  }

  /** Only each URI's scheme and first word: the rest may hold a secret. */
  private void collect(RouteText route, Set<String> uses) {
    for (String uri :
        route.find("<to[^>]* uri=\"([\\w-]+:[\\w-]*)").map(match -> match.group(1)).toList()) {
      if (uses.add(uri) && uri.startsWith("direct:")) {
        routes.stream()
            .filter(other -> other.input().equals(uri))
            .forEach(other -> collect(other, uses));
      }
    }
  }
}
