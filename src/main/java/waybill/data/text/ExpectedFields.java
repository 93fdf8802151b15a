package waybill.data.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import waybill.durable.Hold;

/** The fields that a route expects. A key matches whatever its case. */
record ExpectedFields(List<String> names) {
  ExpectedFields {
    if (names.isEmpty()) {
      throw new IllegalArgumentException("The option fields is missing");
    }
  }

  /** The route's spelling of a key. Spaces do not count: a client may have wrapped the key. */
  Optional<String> match(String key) {
    String squeezed = key.indexOf(' ') < 0 ? key : key.replace(" ", "");
    for (String name : names) {
      if (name.equalsIgnoreCase(key) || name.equalsIgnoreCase(squeezed)) {
        return Optional.of(name);
      }
    }
    return Optional.empty();
  }

  boolean anyIn(JsonNode object) {
    return names.stream().anyMatch(object::has);
  }

  /** Whether the text has a field where a key would stand, however broken it is otherwise. */
  boolean keyIn(String text) {
    String any = names.stream().map(Pattern::quote).collect(joining("|"));
    return Pattern.compile("(?i)[{,]\\W{0,80}+(?:" + any + ")\\W{0,8}:").matcher(text).find();
  }

  Hold noneFound() {
    return new Hold("the JSON has none of the fields " + String.join(", ", names));
  }

  /**
   * Returns the object, or holds the step if a field is not a single value, seems to be misnamed,
   * or if all fields are missing or empty.
   */
  ObjectNode require(ObjectNode object) {
    for (String name : names) {
      if (object.hasNonNull(name) && !object.get(name).isTextual()) {
        throw new Hold("the field " + name + " in the JSON must be text or a number");
      }
    }
    if (!anyIn(object)) {
      throw noneFound();
    }
    names.stream().filter(name -> !object.has(name)).forEach(name -> refuseNearMiss(object, name));
    if (names.stream().allMatch(name -> object.path(name).asText("").isBlank())) {
      throw new Hold("the fields " + String.join(", ", names) + " in the JSON are all empty");
    }
    return object;
  }

  /**
   * Holds the step if a key resembles the missing field, as FirstName does First. Otherwise the
   * sender's value would be dropped silently.
   */
  private void refuseNearMiss(ObjectNode object, String missing) {
    String name = missing.toLowerCase(Locale.ROOT);
    for (Map.Entry<String, JsonNode> other : object.properties()) {
      String key = other.getKey().toLowerCase(Locale.ROOT);
      if ((key.startsWith(name) || key.endsWith(name))
          && !names.contains(other.getKey())
          && !other.getValue().asText("").isBlank()) {
        throw new Hold(
            "the JSON has the key "
                + other.getKey()
                + " but not "
                + missing
                + ". If that is meant, name it "
                + missing
                + ".");
      }
    }
  }
}
