package waybill.app;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.support.AsyncProcessorConverterHelper;
import waybill.base.settings.Settings;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.db.NamedDatabase;
import waybill.durable.db.Postgres;
import waybill.durable.db.RouteConnections;
import waybill.durable.patterns.EndpointUri;
import waybill.durable.patterns.LoadedRoute;
import waybill.durable.patterns.StockEndpoints;
import waybill.durable.queue.Store;

/** The databases that {@code sql:} names, and the queries that become files. */
final class RouteDatabases implements AutoCloseable {
  private final List<NamedDatabase> opened = new ArrayList<>();
  private final List<ConnectionProbe> probes = new ArrayList<>();

  /**
   * Binds each data source that the routes name and that does not exist yet. Without {@code
   * mayReachOut}, its tables are in the store.
   */
  void bind(
      List<LoadedRoute> routes,
      CamelContext context,
      Settings settings,
      Store store,
      boolean mayReachOut) {
    for (String name :
        routes.stream()
            .flatMap(route -> Stream.concat(Stream.of(route.input()), route.targets().stream()))
            .filter(uri -> uri.scheme().equals("sql"))
            .map(uri -> uri.option("dataSource").replaceFirst("^#(bean:)?", ""))
            .distinct()
            .toList()) {
      if (name.matches("[\\w-]+") && context.getRegistry().lookupByName(name) == null) {
        Settings group = settings.group(name + ".db");
        group.required("url");
        Optional<Postgres> server = Postgres.from(group).filter(any -> mayReachOut);
        Optional<NamedDatabase> own = server.map(NamedDatabase::new);
        own.ifPresent(opened::add);
        server.ifPresent(
            its ->
                probes.add(new ConnectionProbe("database " + name, group.name("*"), its::probe)));
        context
            .getRegistry()
            .bind(
                name,
                DataSource.class,
                own.map(NamedDatabase::source).orElseGet(() -> RouteConnections.to(store::db)));
      }
    }
  }

  /** Has each query that stands right before a {@code write:} give its rows one at a time. */
  static void streamQueries(RouteDefinition route) {
    Set<NamedNode> streamed = Collections.newSetFromMap(new IdentityHashMap<>());
    for (ToDefinition to :
        ProcessorDefinitionHelper.filterTypeInOutputs(route.getOutputs(), ToDefinition.class)) {
      List<ProcessorDefinition<?>> steps = requireNonNullElse(to.getParent(), route).getOutputs();
      int at = steps.indexOf(to);
      EndpointUri uri = EndpointUri.of(to.getEndpointUri());
      if (uri.scheme().equals("sql")
          && StockEndpoints.isQuery(uri.path())
          && to.getVariableReceive() == null
          && uri.option("outputHeader").isEmpty()
          && uri.option("outputType").matches("|StreamList")
          && at >= 0
          && beginsWithWrite(steps.subList(at + 1, steps.size()))) {
        to.setUri(
            uri.text()
                + (uri.options().containsKey("outputType")
                    ? ""
                    : (uri.options().isEmpty() ? "?" : "&") + "outputType=StreamList"));
        streamed.add(to);
      }
    }
    if (!streamed.isEmpty()) {
      route.addInterceptStrategy(
          (context, definition, target, next) ->
              !streamed.contains(definition)
                  ? target
                  : AsyncProcessorConverterHelper.convert(
                      (Processor)
                          exchange ->
                              RouteConnections.streaming(
                                  () -> {
                                    target.process(exchange);
                                    return exchange;
                                  })));
    }
  }

  private static boolean beginsWithWrite(List<ProcessorDefinition<?>> after) {
    return !after.isEmpty()
        && after.get(0) instanceof ToDefinition next
        && next.getEndpointUri().startsWith("write:");
  }

  /**
   * camel-sql tries the body as a Map for each parameter. Camel remembers no failure of a mere try,
   * and would search all its converters each time.
   */
  static void warmUp(CamelContext context) {
    for (Object body : List.of(new byte[0], "")) {
      context.getTypeConverter().convertTo(Map.class, body);
    }
  }

  List<ConnectionProbe> probes() {
    return probes;
  }

  @Override
  public void close() {
    opened.forEach(NamedDatabase::close);
  }
}
