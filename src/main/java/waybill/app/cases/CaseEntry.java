package waybill.app.cases;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import waybill.base.Json;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Misconfigured;

/**
 * One mapping of a test file. A name that it does not take is refused, never ignored.
 *
 * @param what names it in a message, such as "a reply"
 */
record CaseEntry(JsonNode json, String what) {
  CaseEntry only(String... names) {
    if (!json.isObject()) {
      throw new Misconfigured(what + " must have names with values, such as " + names[0] + ": ...");
    }
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      if (!List.of(names).contains(field.getKey())) {
        throw new Misconfigured(
            what
                + " has no "
                + field.getKey()
                + "."
                + LikelyWord.question(field.getKey(), List.of(names))
                + " It takes "
                + String.join(", ", names)
                + ".");
      }
    }
    return this;
  }

  Optional<String> optional(String name) {
    JsonNode value = json.path(name);
    if (value.isContainerNode()) {
      throw new Misconfigured(
          "the " + name + " of " + what + " must be one value. Put it in quotes.");
    }
    return json.hasNonNull(name) ? Optional.of(value.asText()) : Optional.empty();
  }

  String required(String name) {
    return optional(name).orElseThrow(() -> new Misconfigured(what + " needs " + name + "."));
  }

  /** The parser refuses a value by throwing. */
  <T> Optional<T> parsed(String name, String expected, Function<String, T> parser) {
    try {
      return optional(name).map(parser);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new Misconfigured("the " + name + " of " + what + " must be " + expected + ".");
    }
  }

  /** Text stays as it is, and all else becomes JSON. */
  String body(String otherwise) {
    JsonNode body = json.path("body");
    return body.isMissingNode() ? otherwise : body.isTextual() ? body.asText() : Json.text(body);
  }

  List<CaseEntry> list(String name, String each) {
    if (json.hasNonNull(name) && !json.path(name).isArray()) {
      throw new Misconfigured(
          "the " + name + " of " + what + " must be a list, with a dash before each entry.");
    }
    return json.path(name).valueStream().map(item -> new CaseEntry(item, each)).toList();
  }

  Map<String, String> texts(String name) {
    CaseEntry all = new CaseEntry(json.path(name), "the " + name + " of " + what);
    if (json.hasNonNull(name) && !all.json.isObject()) {
      throw new Misconfigured(all.what + " must have names with values.");
    }
    return all.json
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, field -> all.optional(field.getKey()).orElse("")));
  }
}
