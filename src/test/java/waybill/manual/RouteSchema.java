package waybill.manual;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import waybill.base.Json;

/** Makes routes/waybill.schema.json, by adding Waybill's endpoints to Camel's schema. */
final class RouteSchema {
  private static final String SETTING = "\\{\\{.+\\}\\}";

  private RouteSchema() {}

  static JsonNode of(List<Endpoint> endpoints, Set<String> refusedPatterns) throws IOException {
    ObjectNode schema =
        CamelSchema.without(refusedPatterns)
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "Waybill routes")
            .put(
                "description",
                "Made from Apache Camel's schema of its YAML DSL (Apache-2.0), and from Waybill's endpoints.");
    for (Endpoint.Side side : Endpoint.Side.values()) {
      ObjectNode uri =
          schema.withObject("/items/definitions/" + side.word() + "Uri").put("type", "string");
      ObjectNode parameters = schema.withObject("/items/definitions/" + side.word() + "Parameters");
      endpoints.forEach(endpoint -> describe(endpoint, side, uri, parameters.withArray("allOf")));
    }
    ObjectNode to = CamelSchema.definition(schema, "ToDefinition");
    to.withArray("oneOf").set(0, reference("toUri"));
    refer((ObjectNode) to.at("/oneOf/1"), Endpoint.Side.TO);
    refer(CamelSchema.definition(schema, "FromDefinition"), Endpoint.Side.FROM);
    return schema;
  }

  private static void refer(ObjectNode definition, Endpoint.Side side) {
    definition.withObject("properties").set("uri", reference(side.word() + "Uri"));
    definition.putArray("allOf").add(reference(side.word() + "Parameters"));
  }

  private static ObjectNode reference(String definition) {
    return Json.object().put("$ref", "#/items/definitions/" + definition);
  }

  private static void describe(
      Endpoint endpoint, Endpoint.Side side, ObjectNode uri, ArrayNode parameters) {
    String scheme = endpoint.scheme() + ":";
    if (!endpoint.worksAs(side)) {
      require(
          uri,
          "^" + scheme,
          "^$",
          "%s cannot stand after %s:.".formatted(endpoint.declared().syntax(), side.word()));
      return;
    }
    boolean hasActions = !endpoint.actions().isEmpty();
    if (hasActions) {
      require(
          uri,
          "^" + scheme,
          "^%s(%s|%s)(\\?|$)".formatted(scheme, String.join("|", endpoint.actions()), SETTING),
          "After %s comes one of %s.".formatted(scheme, String.join(", ", endpoint.actions())));
    }
    for (String action : hasActions ? endpoint.actions() : List.of("")) {
      List<Endpoint.Option> options =
          endpoint.optionsOn(side).stream().filter(option -> option.isFor(action)).toList();
      List<String> names = options.stream().map(Endpoint.Option::name).toList();
      String start = "^" + scheme + action + (hasActions ? "(\\?|$)" : "");
      String option = "((%s)=[^&]*|%s)".formatted(String.join("|", names), SETTING);
      uri.withArray("examples").add(scheme + action);
      require(
          uri,
          start,
          "^[^?]*(\\?%s(&%s)*)?$".formatted(option, option),
          scheme
              + action
              + " takes "
              + (names.isEmpty() ? "no options" : "the options " + String.join(", ", names))
              + ".");
      ObjectNode rule = parameters.addObject();
      rule.withObject("/if/properties/uri").put("pattern", start);
      rule.withObject("if").putArray("required").add("uri");
      ObjectNode properties =
          rule.withObject("/then/properties/parameters")
              .put("additionalProperties", false)
              .putObject("properties");
      options.forEach(each -> properties.set(each.name(), value(each)));
    }
  }

  /** A URI that matches the condition must match the pattern too. */
  private static void require(ObjectNode uri, String condition, String pattern, String message) {
    ObjectNode rule = uri.withArray("allOf").addObject();
    rule.putObject("if").put("pattern", condition);
    rule.putObject("then").put("pattern", pattern).put("patternErrorMessage", message);
  }

  private static ObjectNode value(Endpoint.Option option) {
    ObjectNode value = Json.object().put("description", option.declared().description());
    ObjectNode plain = Json.object();
    if (!option.choices().isEmpty()) {
      option.choices().forEach(plain.putArray("enum")::add);
    } else if (option.type() == boolean.class) {
      plain.put("type", "boolean");
    } else if (option.type() == int.class) {
      plain.put("type", "integer").put("minimum", 1);
    } else if (option.type() == Duration.class) {
      plain
          .put("type", "string")
          .put("pattern", "^\\d+ *[A-Za-z]+$")
          .put("patternErrorMessage", "A time has a unit, as in 30s, 10m, 2h or 5d.");
    } else {
      value.putArray("type").add("string").add("number").add("boolean");
      return value;
    }
    value.putArray("anyOf").add(plain).addObject().put("type", "string").put("pattern", SETTING);
    return value;
  }
}
