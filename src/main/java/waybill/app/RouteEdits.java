package waybill.app;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Plural;
import waybill.base.settings.Misconfigured;
import waybill.durable.patterns.LoadedRoute;
import waybill.durable.patterns.RouteGraph;
import waybill.durable.queue.Store;
import waybill.durable.queue.StoredNames;
import waybill.durable.queue.StoredWork;

/** Fits the loaded routes to what earlier routes have left in the database. */
final class RouteEdits {
  private static final Logger LOG = Logger.getLogger(RouteEdits.class);

  private final RouteGraph graph;
  private final Map<String, LoadedRoute> steps = new TreeMap<>();
  private final Map<String, LoadedRoute> on = new TreeMap<>();
  private final Map<String, String> renamed = new TreeMap<>();
  private final List<String> ended;
  private final Set<String> ownFlows;

  /**
   * {@code ended} are the flows that the operator has given up, and {@code ownFlows} Waybill's own.
   */
  RouteEdits(LoadedRoutes routes, List<String> ended, Set<String> ownFlows) {
    this.ownFlows = ownFlows;
    graph = routes.graph();
    graph.routes().stream()
        .filter(LoadedRoute::isStep)
        .forEach(route -> steps.put(route.input().path(), route));
    routes.on().stream()
        .filter(LoadedRoute::isStep)
        .forEach(route -> on.put(route.input().path(), route));
    this.ended = ended.stream().filter(name -> !steps.containsKey(name)).toList();
    steps.forEach(
        (name, route) -> {
          String old = route.input().option("formerly");
          if (!old.isEmpty() && (steps.containsKey(old) || renamed.put(old, name) != null)) {
            throw new Misconfigured(
                "durable:%s says formerly=%s, but another route still has that name or claims it too."
                    .formatted(name, old));
          }
        });
  }

  /** Carries the renamed steps over. Throws {@link Misconfigured} if work could be done twice. */
  void apply(Store store) {
    StoredNames stored = store.db().read(StoredNames::read);
    List<String> refusals = refusals(stored);
    if (!refusals.isEmpty()) {
      throw new Misconfigured(String.join("\n", refusals));
    }
    // The old names are stored first and go last, so a renaming that is cut off is taken up again.
    store.names().adopt(stored.steps(), List.of());
    renamed.forEach(
        (old, name) -> {
          if (stored.steps().contains(old)) {
            if (!store.names().awaitUnloaded(old::equals)) {
              throw new Misconfigured(
                  "durable:%s says formerly=%s, but another node still runs %s. Stop all nodes before a renaming."
                      .formatted(name, old, old));
            }
            LOG.infof("Moving what is stored for %s to %s", old, name);
            store.names().rename(old, name);
          }
        });
    store.names().adopt(steps.keySet(), ended);
    Map<String, String> digests = new TreeMap<>();
    on.forEach((name, route) -> digests.put(name, graph.digestOfFlow(route)));
    store.names().describe(digests);
  }

  private List<String> refusals(StoredNames stored) {
    List<String> refusals = new ArrayList<>();
    renamed.forEach(
        (old, name) -> {
          if (stored.flows().contains(old) && stored.flows().contains(name)) {
            refusals.add(
                "durable:%s says formerly=%s, but both flows have runs of their own. Remove the option"
                    .formatted(name, old));
          }
        });
    List<String> gone =
        stored.flows().stream()
            .filter(flow -> !steps.containsKey(flow) && !renamed.containsKey(flow))
            .filter(flow -> !ended.contains(flow) && !ownFlows.contains(flow))
            .toList();
    List<String> fresh =
        gone.isEmpty()
            ? List.of()
            : steps.keySet().stream()
                .filter(name -> !stored.steps().contains(name) && !ownFlows.contains(name))
                .filter(
                    name ->
                        renamed.entrySet().stream()
                            .noneMatch(
                                each ->
                                    each.getValue().equals(name)
                                        && stored.steps().contains(each.getKey())))
                .filter(name -> graph.isFlow(Objects.requireNonNull(steps.get(name))))
                .toList();
    if (!fresh.isEmpty()) {
      refusals.add(
          ("These flows have stored keys or a cursor, but no route any more: %s. These flows are new: %s. Under a new name, a flow would do its work again.\n"
                  + "If a flow was renamed, add formerly=OLD to its from. If it has ended, set waybill.ended-flows=%s")
              .formatted(
                  String.join(", ", gone), String.join(", ", fresh), String.join(",", gone)));
    }
    return refusals;
  }

  /** What would go wrong if Waybill started with these routes, in a person's words. */
  List<String> faults(StoredWork work) {
    List<String> faults = refusals(work.names());
    for (StoredWork.Runs runs : work.needed()) {
      if (routeOf(runs) == null) {
        faults.add(
            "%s would be left without a route for durable:%s"
                .formatted(Plural.of(runs.count(), "unfinished run"), runs.step()));
      }
    }
    for (StoredWork.Runs runs : work.halfDone()) {
      LoadedRoute route = routeOf(runs);
      if (route != null && !graph.describe(route).digest().equals(runs.routes())) {
        faults.add(
            "%s could be held, having made calls in durable:%s before its edit"
                .formatted(Plural.of(runs.count(), "unfinished run"), runs.step()));
      }
    }
    return faults;
  }

  private @Nullable LoadedRoute routeOf(StoredWork.Runs runs) {
    return on.get(renamed.getOrDefault(runs.step(), runs.step()));
  }
}
