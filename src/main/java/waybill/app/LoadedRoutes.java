package waybill.app;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.support.DefaultExchange;
import waybill.base.settings.Settings;
import waybill.durable.patterns.EndpointUri;
import waybill.durable.patterns.LoadedRoute;
import waybill.durable.patterns.RouteGraph;

/**
 * Which of the loaded routes are on, and what they ask for. A route is on if its precondition holds
 * or a route that is on passes work to it, so only a flow's first route states what the flow needs.
 */
public final class LoadedRoutes {
  private static final Pattern NEEDS = Pattern.compile("\\{\\{needs:([^}]+)}}");
  private static final Pattern SETTING = Pattern.compile("\\{\\{(\\??)waybill\\.([\\w.-]+)(:?)");

  private final RouteGraph graph;
  private final Set<LoadedRoute> onBySettings;
  private final List<LoadedRoute> all;
  private final Set<LoadedRoute> on = new LinkedHashSet<>();

  /** The routes that are off because a setting that their {@code has:} names is not set. */
  private final Set<LoadedRoute> unwanted = new HashSet<>();

  LoadedRoutes(CamelContext context, RouteGraph graph) {
    this.graph = graph;
    all = graph.routes();
    for (LoadedRoute route : all) {
      String precondition = route.definition().getPrecondition();
      if (precondition == null
          ? route.isEntrance() || all.stream().noneMatch(other -> other.feeds(route))
          : holds(precondition, context)) {
        switchOn(route);
      } else if (precondition != null && precondition.contains("{{has:")) {
        unwanted.add(route);
      }
    }
    onBySettings = Set.copyOf(on);
  }

  private static boolean holds(String precondition, CamelContext context) {
    var predicate =
        context
            .resolveLanguage("simple")
            .createPredicate(context.resolvePropertyPlaceholders(precondition));
    predicate.init(context);
    return predicate.matches(new DefaultExchange(context));
  }

  private void switchOn(LoadedRoute route) {
    if (on.add(route)) {
      all.stream().filter(route::feeds).forEach(this::switchOn);
    }
  }

  /** With no way for work to come in, the operator is told what the mailbox routes need. */
  void switchOnMailboxesIfNoneIs() {
    if (mailboxes().isEmpty()) {
      all.stream()
          .filter(route -> route.input().scheme().equals("mailbox") && !unwanted.contains(route))
          .forEach(this::switchOn);
    }
  }

  /** Whether the route is on by the settings alone. */
  public boolean isOnBySettings(LoadedRoute route) {
    return onBySettings.contains(route);
  }

  /** Switches on the flows that only lack their settings, and off the routes that poll for work. */
  public void switchOnAllButPollers() {
    all.stream()
        .filter(
            route ->
                NEEDS
                    .matcher(requireNonNullElse(route.definition().getPrecondition(), "").strip())
                    .matches())
        .forEach(this::switchOn);
    on.removeIf(route -> !route.input().scheme().matches("durable|direct|mailbox"));
  }

  /**
   * The settings that the routes which are on read through a placeholder, without {@code waybill.}.
   */
  Set<String> placeholders() {
    return on.stream()
        .flatMap(route -> placeholders(route, SETTING))
        .map(use -> use.group(2))
        .collect(toCollection(TreeSet::new));
  }

  RouteGraph graph() {
    return graph;
  }

  public List<LoadedRoute> on() {
    return all.stream().filter(on::contains).toList();
  }

  List<String> mailboxes() {
    return on.stream()
        .map(LoadedRoute::input)
        .filter(uri -> uri.scheme().equals("mailbox"))
        .map(EndpointUri::path)
        .distinct()
        .toList();
  }

  /** The names after {@code SCHEME:} in the routes that are on. */
  public List<String> names(String scheme) {
    return uris(scheme).map(EndpointUri::path).distinct().toList();
  }

  private Stream<EndpointUri> uris(String scheme) {
    return on.stream()
        .flatMap(route -> Stream.concat(Stream.of(route.input()), route.targets().stream()))
        .filter(uri -> uri.scheme().equals(scheme));
  }

  /** Each destination that is called, with the name of the setting that holds the call's URL. */
  List<Map.Entry<String, String>> destinationUrls() {
    return uris("destination")
        .map(uri -> Map.entry(uri.path(), uri.options().getOrDefault("url", "url")))
        .toList();
  }

  /** What the {@code needs:} of the routes that are on list. */
  List<String> needs() {
    return on.stream()
        .flatMap(route -> placeholders(route, NEEDS))
        .flatMap(match -> Settings.listOf(match.group(1)).stream())
        .distinct()
        .toList();
  }

  /** The settings without which the routes that are on cannot be built. */
  public List<String> requiredSettings() {
    return on.stream()
        .flatMap(route -> placeholders(route, SETTING))
        .filter(use -> use.group(1).isEmpty() && use.group(3).isEmpty())
        .map(use -> use.group(2))
        .toList();
  }

  /** Notes each placeholder whose setting is missing, or has a value that cannot be used. */
  void checkPlaceholders(Settings settings, SettingTypes types) {
    requiredSettings().forEach(settings::required);
    all.forEach(
        route -> placeholders(route, SETTING).forEach(use -> types.check(use.group(2), route)));
  }

  private static Stream<MatchResult> placeholders(LoadedRoute route, Pattern kind) {
    return route.texts().flatMap(text -> kind.matcher(text.replace("%3A", ":")).results());
  }

  /** Tells Camel which routes to build. */
  void apply() {
    all.forEach(route -> route.definition().setPrecondition(on.contains(route) ? null : "false"));
  }
}
