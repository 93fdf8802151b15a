package waybill.durable;

import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;
import java.util.Set;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.NamedNode;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.jspecify.annotations.Nullable;
import waybill.support.Json;

/**
 * Follows where a message's body and its Content-Type come from. Camel keeps a header until a route
 * removes it, so the type of a reply would otherwise label whatever body comes next.
 */
public final class BodyOrigin {
  /** The patterns by which a route builds a body. */
  public static final Set<String> BUILDERS = Set.of("setBody", "transform", "marshal");

  private static final String BUILT_IN = "WaybillBodyBuiltIn";
  private static final String DECLARED_TYPE = "WaybillDeclaredType";

  /** Stands for the route of a body that one route has built, and another has taken values from. */
  private static final String READ = "read";

  private final String route;
  private final String pattern;
  private final boolean declaresType;

  /** Follows one pattern of a route. */
  BodyOrigin(String route, NamedNode definition) {
    this.route = route;
    this.pattern = definition.getShortName();
    List<SetHeaderDefinition> headers =
        definition instanceof SetHeadersDefinition many
            ? many.getHeaders()
            : definition instanceof SetHeaderDefinition one ? List.of(one) : List.of();
    declaresType =
        headers.stream()
            .anyMatch(header -> Exchange.CONTENT_TYPE.equalsIgnoreCase(header.getName()));
  }

  /**
   * Whether a route has built the body as the request, and it is not the run's input, a reply or an
   * item of a split.
   *
   * @param urlHasVariables if so, a body from another route may only have supplied their values
   */
  public static boolean isRequest(Exchange exchange, boolean urlHasVariables) {
    Object builtIn = exchange.getProperty(BUILT_IN);
    Object body = exchange.getMessage().getBody();
    return builtIn != null
        && body != null
        && !(body instanceof NullNode)
        && !(urlHasVariables && builtIn.equals(READ));
  }

  static void builtElsewhere(Exchange exchange) {
    exchange.setProperty(BUILT_IN, "");
  }

  /** Notes that the body has become an item of a split. */
  static void replaced(Exchange exchange) {
    exchange.removeProperty(BUILT_IN);
    dropType(exchange);
  }

  /** To be called before the pattern runs. The result is to be run after it. */
  Runnable around(Exchange exchange, RoutePosition position) {
    Object body = exchange.getMessage().getBody();
    Object type = typeOf(exchange);
    return () -> {
      if (declaresType) {
        exchange.setProperty(DECLARED_TYPE, typeOf(exchange));
      } else if (pattern.startsWith("setVariable")) {
        if (!route.equals(exchange.getProperty(BUILT_IN, route, String.class))) {
          exchange.setProperty(BUILT_IN, READ);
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
      exchange.setProperty(BUILT_IN, route);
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
