package waybill.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import waybill.base.Json;

/** Camel's own JSON Schema for YAML routes, cut down to what Waybill loads. */
final class CamelSchema {
  private static final String DEFINITIONS = "#/items/definitions/";
  private static final String MODEL = "org.apache.camel.model.";
  private static final Set<String> LANGUAGES =
      Set.of(
          "constant",
          "exchangeProperty",
          "header",
          "jq",
          "language",
          "method",
          "ref",
          "simple",
          "tokenize",
          "variable");
  private static final Set<String> DATA_FORMATS = Set.of("custom", "json");

  private CamelSchema() {}

  static ObjectNode without(Set<String> refusedPatterns) throws IOException {
    ObjectNode schema;
    try (InputStream in = CamelSchema.class.getResourceAsStream("/schema/camelYamlDsl.json")) {
      schema = (ObjectNode) Json.parse(new String(in.readAllBytes(), UTF_8));
    }
    Set<String> dropped = new HashSet<>(refusedPatterns);
    dropped.addAll(List.of("rest", "restConfiguration"));
    schema.withObject("/items/properties").remove("errorHandler");
    for (JsonNode properties : schema.findValues("properties")) {
      properties.forEachEntry(
          (name, property) -> {
            String type = property.path("$ref").asText();
            if ((type.contains(MODEL + "language.")
                    && !type.endsWith("ExpressionDefinition")
                    && !LANGUAGES.contains(name))
                || (type.contains(MODEL + "dataformat.")
                    && type.endsWith("DataFormat")
                    && !DATA_FORMATS.contains(name))) {
              dropped.add(name);
            }
          });
    }
    drop(schema, dropped);
    /* Camel's own definition of this one has properties beside a reference, which tools merge in different ways. */
    schema.withObject("/items/properties/from").put("$ref", DEFINITIONS + MODEL + "FromDefinition");
    allowNumbers(schema);
    Set<String> used = new HashSet<>();
    collect(schema, schema.at("/items/properties"), used);
    ((ObjectNode) schema.at("/items/definitions")).retain(used);
    return schema;
  }

  /** The definition with that name in Camel's model, such as ToDefinition. */
  static ObjectNode definition(JsonNode schema, String name) {
    return (ObjectNode)
        schema
            .at("/items/definitions")
            .propertyStream()
            .filter(entry -> entry.getKey().endsWith("." + name))
            .findAny()
            .orElseThrow()
            .getValue();
  }

  /** Removes the properties with those names, and the alternatives that require one of them. */
  private static void drop(JsonNode node, Set<String> names) {
    if (node instanceof ArrayNode alternatives) {
      alternatives.removeIf(
          each ->
              each.path("required").size() == 1 && names.contains(each.at("/required/0").asText()));
    } else if (node.path("properties") instanceof ObjectNode properties) {
      /* A plain option may have the same name as a pattern. */
      properties.remove(
          names.stream()
              .filter(
                  name ->
                      !properties.path(name).path("type").asText().matches("string|boolean|number"))
              .toList());
    }
    node.forEach(child -> drop(child, names));
  }

  private static void collect(JsonNode schema, JsonNode node, Set<String> used) {
    for (String reference : node.findValuesAsText("$ref")) {
      if (used.add(reference.substring(DEFINITIONS.length()))) {
        collect(schema, schema.at(reference.substring(1)), used);
      }
    }
  }

  /** Camel reads a number as well where its schema asks for a text. */
  private static void allowNumbers(JsonNode node) {
    if (node instanceof ObjectNode object
        && object.path("type").asText().equals("string")
        && !object.has("enum")) {
      object.putArray("type").add("string").add("number");
    }
    node.forEach(CamelSchema::allowNumbers);
  }
}
