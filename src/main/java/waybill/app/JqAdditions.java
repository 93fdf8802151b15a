package waybill.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import org.apache.camel.CamelContext;
import org.apache.camel.language.jq.JqFunctions;
import org.apache.camel.language.jq.JqLanguage;
import waybill.durable.Digest;
import waybill.durable.Json;

/** The jq functions that mappings need and Camel lacks. */
final class JqAdditions {
  private JqAdditions() {}

  static void install(CamelContext context) {
    Scope scope = ((JqLanguage) context.resolveLanguage("jq")).getRootScope();
    // Camel's own variable() turns every value into text.
    add(
        scope,
        "variable",
        1,
        (input, texts) -> Json.of(JqFunctions.EXCHANGE_LOCAL.get().getVariable(texts.get(0))));
    add(
        scope,
        "digest",
        0,
        (input, texts) ->
            TextNode.valueOf(Digest.of(input.isTextual() ? input.asText() : Json.text(input))));
    add(
        scope,
        "timeIn",
        2,
        (input, texts) -> TextNode.valueOf(timeIn(input.asText(), texts.get(0), texts.get(1))));
  }

  private static String timeIn(String time, String zone, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .withZone(zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone))
        .format(Instant.parse(time));
  }

  private static void add(
      Scope root, String name, int arity, BiFunction<JsonNode, List<String>, JsonNode> body) {
    Function function =
        (scope, arguments, input, path, output, version) -> {
          List<String> texts = new ArrayList<>();
          for (var argument : arguments) {
            argument.apply(scope, input, value -> texts.add(value.asText()));
          }
          if (texts.size() != arity) {
            throw new JsonQueryException(name + " takes one value for each argument");
          }
          output.emit(body.apply(input, texts), null);
        };
    root.addFunction(name, arity, function);
  }
}
