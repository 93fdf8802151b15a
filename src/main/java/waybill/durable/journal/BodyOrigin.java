package waybill.durable.journal;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.NamedNode;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SetVariableDefinition;
import org.apache.camel.model.SetVariablesDefinition;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * Follows where a message's body and its Content-Type come from. Camel keeps a header until a route
 * removes it, so the type of a reply would otherwise label whatever body comes next.
 */
public final class BodyOrigin {
  /** The patterns by which a route builds a body. */
  public static final Set<String> BUILDERS = Set.of("setBody", "transform", "marshal");

  private static final String BUILT_IN = "WaybillBodyBuiltIn";
  private static final String DECLARED_TYPE = "WaybillDeclaredType";

  /**
   * A body that a route has built, or a split has made an item.
   *
   * @param route empty for an item, or for the input of a step
   * @param readInto the variables that another route than that has set since
   */
  private record Built(String route, Set<String> readInto) {}

  private final String route;
  private final String pattern;
  private final boolean declaresType;
  private final List<String> variables;

  /** Follows one pattern of a route. */
  BodyOrigin(String route, NamedNode definition) {
    this.route = route;
    this.pattern = definition.getShortName();
    List<SetHeaderDefinition> headers =
        definition instanceof SetHeadersDefinition many
            ? many.getHeaders()
            : definition instanceof SetHeaderDefinition one ? List.of(one) : List.of();
    variables =
        definition instanceof SetVariablesDefinition many
            ? many.getVariables().stream().map(SetVariableDefinition::getName).toList()
            : definition instanceof SetVariableDefinition one ? List.of(one.getName()) : List.of();
    declaresType =
        headers.stream()
            .anyMatch(header -> Exchange.CONTENT_TYPE.equalsIgnoreCase(header.getName()));
  }

  /**
   * Whether the body is meant as a request. The run's input and a reply are not. Nor is an item, or
   * what another route has built, if it has only supplied a variable of the URL.
   */
  public static boolean isRequest(Exchange exchange, Predicate<String> isInUrl) {
    Built built = exchange.getProperty(BUILT_IN, Built.class);
    Object body = exchange.getMessage().getBody();
    return built != null
        && body != null
        && !(body instanceof NullNode)
        && built.readInto().stream().noneMatch(isInUrl);
  }

  /** Whether one of the step's own routes has built the body as a request. */
  public static boolean isBuiltHere(Exchange exchange) {
    return isRequest(exchange, any -> true)
        && !exchange.getProperty(BUILT_IN, Built.class).route().isEmpty();
  }

  static void builtElsewhere(Exchange exchange) {
    exchange.setProperty(BUILT_IN, new Built("", Set.of()));
  }

  /** Notes that the body has become an item of a split. */
  static void replaced(Exchange exchange) {
    builtElsewhere(exchange);
    dropType(exchange);
  }

  /** To be called before the pattern runs. The result is to be run after it. */
  Runnable around(Exchange exchange, RoutePosition position) {
    Object body = exchange.getMessage().getBody();
    Object type = typeOf(exchange);
    return () -> {
      if (declaresType) {
        exchange.setProperty(DECLARED_TYPE, typeOf(exchange));
      } else if (!variables.isEmpty()) {
        Built built = exchange.getProperty(BUILT_IN, Built.class);
        if (built != null && !built.route().equals(route)) {
          exchange.setProperty(
              BUILT_IN,
              new Built(
                  built.route(),
                  Stream.concat(built.readInto().stream(), variables.stream()).collect(toSet())));
        }
      } else if (!position.wasEntered() || position.fanOut() != null) {
        after(exchange, body, type);
      }
    };
  }

  @SuppressWarnings("ReferenceEquality") // an equal body or type that was set anew is another one
  private void after(Exchange exchange, @Nullable Object body, @Nullable Object type) {
    boolean replaced = exchange.getMessage().getBody() != body && !pattern.equals("convertBodyTo");
    if (BUILDERS.contains(pattern)) {
      exchange.setProperty(BUILT_IN, new Built(route, Set.of()));
    } else if (replaced) {
      exchange.removeProperty(BUILT_IN);
    }
    if (pattern.equals("marshal") && type != null && type == exchange.getProperty(DECLARED_TYPE)) {
      exchange.getMessage().setHeader(Exchange.CONTENT_TYPE, type);
    } else if (replaced && typeOf(exchange) == type && !pattern.equals("marshal")) {
      dropType(exchange);
    }
  }

  /**
   * Removes the type unless the route has set it. Text that is a JSON object or list stays JSON.
   */
  @SuppressWarnings("ReferenceEquality")
  private static void dropType(Exchange exchange) {
    Object type = typeOf(exchange);
    if (type != null && type != exchange.getProperty(DECLARED_TYPE)) {
      Message message = exchange.getMessage();
      message.removeHeader(Exchange.CONTENT_TYPE);
      if (message.getBody() instanceof String text && Json.parseOrMissing(text).isContainerNode()) {
        message.setHeader(Exchange.CONTENT_TYPE, "application/json");
      }
    }
  }

  private static @Nullable Object typeOf(Exchange exchange) {
    return exchange.getMessage().getHeader(Exchange.CONTENT_TYPE);
  }
}
