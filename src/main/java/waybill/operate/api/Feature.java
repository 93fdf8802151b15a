package waybill.operate.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.camel.CamelContext;
import waybill.base.BackgroundTasks;
import waybill.base.settings.Settings;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.queue.Store;

/**
 * A business application that plugs into Waybill, which finds it as a Java service. Its tables are
 * a {@link FeatureTables}, and its pages and resources are beans.
 */
public interface Feature extends AutoCloseable {
  /**
   * What Waybill gives a feature.
   *
   * @param mayReachOut false if nothing outside may be touched, as in a test case
   */
  record Host(
      CamelContext context,
      Settings settings,
      Store store,
      Dispatcher dispatcher,
      BackgroundTasks tasks,
      boolean mayReachOut) {}

  /** Adds its endpoints, chores and listeners. The routes are not loaded yet. */
  void install(Host host);

  /** The names of its files among the built-in routes. */
  List<String> routeFiles();

  /**
   * Those files whose routes it cannot do without, given the endpoints from which the site's routes
   * start. Waybill adds each of their routes that the site lacks.
   */
  List<String> neededRouteFiles(Set<String> inputs);

  /** Harmless tries of what it uses outside. */
  List<ConnectionProbe> probes();

  /**
   * The steps that it adds to test cases, by name. Each gets its value, and the name of who acts.
   */
  Map<String, BiConsumer<JsonNode, String>> caseSteps();

  @Override
  void close();
}
