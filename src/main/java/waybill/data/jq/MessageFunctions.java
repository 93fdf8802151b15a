package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import net.thisptr.jackson.jq.Scope;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/** The functions that read the rest of the message. Camel's own turn every value into text. */
final class MessageFunctions {
  /** No variable that jq can name has a space. */
  private static final String EXCHANGE = "the exchange";

  private MessageFunctions() {}

  static void addTo(FunctionScope functions) {
    add(functions, "variable", (exchange, name) -> Json.of(exchange.getVariable(name)));
    add(functions, "header", MessageFunctions::header);
    add(functions, "property", MessageFunctions::property);
    functions.addGenerator(
        "body",
        0,
        (scope, in, none, output) ->
            output.emit(Json.of(exchange(scope).getMessage().getBody(String.class))));
  }

  /** The scope for one evaluation. */
  static Scope scopeFor(Scope root, Exchange exchange) {
    Scope scope = Scope.newChildScope(root);
    scope.setValue(EXCHANGE, new POJONode(exchange));
    return scope;
  }

  private static Exchange exchange(Scope scope) {
    return (Exchange) ((POJONode) scope.getValue(EXCHANGE)).getPojo();
  }

  /** A second argument stands in for a value that is missing. */
  private static void add(
      FunctionScope functions, String name, BiFunction<Exchange, String, JsonNode> read) {
    for (int arity = 1; arity <= 2; arity++) {
      functions.addGenerator(
          name,
          arity,
          (scope, in, values, output) -> {
            JsonNode value = read.apply(exchange(scope), FunctionScope.string(values.get(0)));
            output.emit(value.isNull() && values.size() > 1 ? values.get(1) : value);
          });
    }
  }

  /** Routes in use compare Camel's own headers with texts, such as the status with "404". */
  private static JsonNode header(Exchange exchange, String name) {
    JsonNode value = json(exchange, exchange.getMessage().getHeader(name));
    return name.regionMatches(true, 0, "Camel", 0, 5) && (value.isNumber() || value.isBoolean())
        ? Json.of(Json.asText(value))
        : value;
  }

  private static JsonNode property(Exchange exchange, String name) {
    JsonNode value = json(exchange, exchange.getProperty(name));
    if (name.equals("replyHeaders") && value instanceof ObjectNode headers) {
      return new ObjectNode(JsonNodeFactory.instance, new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
          .setAll(headers);
    }
    return value;
  }

  /** Data stays data. Anything else, such as an exception, is its text. */
  private static JsonNode json(Exchange exchange, @Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    }
    boolean isData =
        value instanceof JsonNode
            || value instanceof Map
            || value instanceof Collection
            || value instanceof Number
            || value instanceof Boolean;
    return Json.of(
        isData
            ? value
            : exchange.getContext().getTypeConverter().convertTo(String.class, exchange, value));
  }
}
