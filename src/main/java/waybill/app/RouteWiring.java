package waybill.app;

import org.apache.camel.CamelContext;
import waybill.connect.destination.StockCall;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.journal.RouteGuard;
import waybill.durable.patterns.EndpointUri;
import waybill.durable.patterns.FailurePlaces;
import waybill.durable.patterns.LoadedRoute;
import waybill.durable.patterns.RouteGraph;
import waybill.operate.alert.IntakeFailures;

/** Adds to a route what Waybill needs around its steps, before Camel builds it. */
record RouteWiring(CamelContext context, Dispatcher dispatcher, IntakeFailures intakeFailures) {
  void guard(LoadedRoute route, RouteGraph graph) {
    EndpointUri input = route.input();
    route
        .definition()
        .addInterceptStrategy(
            new RouteGuard(input.name(), new FailurePlaces(context), StockCall::around));
    RouteDatabases.streamQueries(route.definition());
    if (route.isStep()) {
      dispatcher.describe(input.path(), graph.describe(route));
    } else if (!input.scheme().equals("direct")
        && !input.scheme().equals("mailbox")) { // a mailbox reports by itself
      route.definition().routePolicy(intakeFailures.watch(route.label()));
    }
  }
}
