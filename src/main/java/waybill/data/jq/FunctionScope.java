package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Output;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.Version;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.exception.JsonQueryTypeException;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/** Adds functions to jq's scope, where they replace the library's of the same name. */
record FunctionScope(Scope root) {
  static final Version VERSION = Versions.JQ_1_6;

  /** A function of its input alone. What it gives is converted to JSON. */
  interface OfInput {
    @Nullable Object apply(JsonNode in) throws JsonQueryException;
  }

  /** A function of its input and of one value for each argument. */
  interface OfValues {
    @Nullable Object apply(JsonNode in, List<JsonNode> arguments) throws JsonQueryException;
  }

  /** A function like {@link OfValues} with any number of results. */
  interface Generator {
    void apply(Scope scope, JsonNode in, List<JsonNode> arguments, Output output)
        throws JsonQueryException;
  }

  void add(String name, OfInput body) {
    root.addFunction(
        name,
        0,
        (scope, arguments, in, path, output, version) ->
            output.emit(Json.of(body.apply(in)), null));
  }

  void add(String name, int arity, OfValues body) {
    addGenerator(
        name, arity, (scope, in, values, output) -> output.emit(Json.of(body.apply(in, values))));
  }

  /** As in jq, the body runs for each combination of its arguments' results. */
  void addGenerator(String name, int arity, Generator body) {
    root.addFunction(
        name,
        arity,
        (scope, arguments, in, path, output, version) ->
            combine(scope, in, arguments, List.of(), body, value -> output.emit(value, null)));
  }

  private static void combine(
      Scope scope,
      JsonNode in,
      List<Expression> arguments,
      List<JsonNode> values,
      Generator body,
      Output output)
      throws JsonQueryException {
    if (values.size() == arguments.size()) {
      body.apply(scope, in, values, output);
      return;
    }
    for (JsonNode value : results(arguments.get(values.size()), scope, in)) {
      List<JsonNode> more = new ArrayList<>(values);
      more.add(value);
      combine(scope, in, arguments, more, body, output);
    }
  }

  /** Adds functions that are written in jq. */
  void define(String definitions) {
    try {
      CompiledJq.compile(definitions + ".").tree().apply(root, Json.object(), unused -> {});
    } catch (JsonQueryException e) {
      throw new IllegalStateException(e);
    }
  }

  static List<JsonNode> results(Expression expression, Scope scope, JsonNode in)
      throws JsonQueryException {
    List<JsonNode> results = new ArrayList<>(1);
    JqLimits.collected(expression).apply(scope, in, results::add);
    return results;
  }

  static String string(JsonNode value) throws JsonQueryException {
    if (!value.isTextual()) {
      throw new JsonQueryTypeException("%s is not a string", value);
    }
    return value.asText();
  }

  static JsonNode list(JsonNode value) throws JsonQueryException {
    if (!BodyInput.requireJson(value).isArray()) {
      throw new JsonQueryTypeException("%s is not a list", value);
    }
    return value;
  }
}
