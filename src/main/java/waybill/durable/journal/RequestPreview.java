package waybill.durable.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Route;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.history.History;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;

/**
 * Takes an input through the routes up to the first request that they would send. Only the patterns
 * that compute are run, so nothing is stored or sent. {@link RouteGuard} asks before each pattern.
 */
public final class RequestPreview {
  private static final String PROPERTY = "WaybillPreview";
  private static final int MOST_STEPS = 20;
  private static final Pattern COMPUTES =
      Pattern.compile(
          "(set|remove|convert)(Body|Header|Variable|Propert).*|transform|marshal|unmarshal|filter|choice|when|otherwise|idempotentConsumer|stop|step|pipeline|doTry");

  /**
   * What an input would lead to.
   *
   * @param verdict a sentence that says where the input gets to
   * @param body the request's body, or an empty text if there is none
   */
  public record Result(String verdict, String body) {}

  /** An endpoint that calls a service. */
  public interface Call {
    /** The method, and what the route adds to the service's URL. */
    String requestLine(Exchange exchange);
  }

  private final Deque<NewStep> steps = new ArrayDeque<>();
  private @Nullable Result result;

  private RequestPreview() {}

  public static Result of(CamelContext context, History.Run run, Payload input) {
    RequestPreview preview = new RequestPreview();
    preview.steps.add(new NewStep(run.flow(), input));
    RunOrigin origin = run.origin();
    for (int count = 0; preview.result == null && !preview.steps.isEmpty(); count++) {
      NewStep step = preview.steps.remove();
      Optional<Route> route =
          context.getRoutes().stream()
              .filter(
                  each ->
                      nameOf(each.getEndpoint().getEndpointUri()).equals("durable:" + step.name()))
              .findAny();
      if (route.isEmpty() || count == MOST_STEPS) {
        return unknownAfter("durable:" + step.name());
      }
      Exchange exchange = new DefaultExchange(context);
      exchange.setProperty(PROPERTY, preview);
      ExchangePayloads.restore(exchange, step.payload(), origin);
      exchange.setVariable("runId", run.id());
      try {
        route.get().getConsumer().getProcessor().process(exchange);
      } catch (Exception e) {
        exchange.setException(e);
      }
      preview.takeFailure(exchange);
    }
    return requireNonNullElse(
        preview.result,
        new Result("With this input, the run would end without sending anything.", ""));
  }

  static @Nullable RequestPreview in(Exchange exchange) {
    return exchange.getProperty(PROPERTY, RequestPreview.class);
  }

  /** Whether the pattern is to be run. Any other is noted, or ends the preview. */
  boolean runs(NamedNode pattern, Exchange exchange) {
    String name =
        pattern instanceof ToDefinition to
            ? nameOf(exchange.getContext().resolvePropertyPlaceholders(to.getEndpointUri()))
            : pattern.getShortName();
    if (result == null) {
      if (name.matches("(direct|read):.*|run:(hold|fail)") || COMPUTES.matcher(name).matches()) {
        return true;
      } else if (name.startsWith("durable:")) {
        Payload payload = ExchangePayloads.of(exchange);
        ObjectNode variables =
            ((ObjectNode) Json.parse(payload.variables()))
                .put(
                    ExchangePayloads.RUN_KEY,
                    exchange.getVariable(ExchangePayloads.RUN_KEY, String.class));
        steps.add(
            new NewStep(
                name.substring("durable:".length()), payload.withVariables(Json.text(variables))));
      } else if (name.startsWith("destination:")
          && pattern instanceof ToDefinition to
          && exchange.getContext().getEndpoint(to.getEndpointUri()) instanceof Call call) {
        show(call, name.substring("destination:".length()), exchange);
      } else if (!name.matches("log(:.*)?|run:describe")) {
        result = unknownAfter(name);
      }
    }
    exchange.setRouteStop(result != null);
    return false;
  }

  private void show(Call call, String service, Exchange exchange) {
    try {
      result =
          new Result(
              "The first call is "
                  + call.requestLine(exchange)
                  + " to "
                  + service
                  + ", with this body. A value from the clock, or a random one, will be another.",
              new String(ExchangePayloads.bodyOf(exchange).body(), UTF_8));
    } catch (Hold hold) {
      exchange.setException(hold);
      takeFailure(exchange);
    }
  }

  /** Ends the preview at a failure, which no error handler of the route then sees. */
  void takeFailure(Exchange exchange) {
    Exception failure = exchange.getException();
    if (failure != null) {
      result =
          new Result(
              "With this input, the run would be stuck again: "
                  + Causes.line(
                      failure instanceof Hold
                          ? String.valueOf(failure.getMessage())
                          : Causes.describe(failure)),
              "");
      exchange.setException(null);
      exchange.setRouteStop(true);
    }
  }

  private static Result unknownAfter(String pattern) {
    return new Result(
        "The input is taken as far as "
            + pattern
            + ". What follows cannot be shown without doing it.",
        "");
  }

  /** The scheme and the first word, since the rest of a URI may hold a secret. */
  private static String nameOf(String uri) {
    return uri.replaceFirst("(?s)^([\\w-]+:)(?://)?([\\w-]*).*", "$1$2")
        .replaceFirst("^(?!(?:durable|direct|destination|read|run|log):)([\\w-]+:).*", "$1");
  }
}
