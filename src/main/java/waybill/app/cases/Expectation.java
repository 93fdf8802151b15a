package waybill.app.cases;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import waybill.base.Json;

/**
 * Compares what a case expects with what has happened. An object may have further fields, a list
 * must have exactly its entries, and a {@code *} in a text stands for anything.
 */
final class Expectation {
  private static final int LONGEST = 2000;

  private Expectation() {}

  /** One line for each difference. */
  static List<String> differences(String where, JsonNode expected, JsonNode actual) {
    List<String> found = new ArrayList<>();
    if (expected.isObject() && actual.isObject()) {
      for (Map.Entry<String, JsonNode> field : expected.properties()) {
        String name =
            where.matches("calls\\[\\d+]\\.headers")
                ? field.getKey().toLowerCase(Locale.ROOT)
                : field.getKey();
        String path = where.isEmpty() ? name : where + "." + name;
        if (actual.has(name) || field.getValue().isNull()) {
          found.addAll(differences(path, field.getValue(), actual.path(name)));
        } else {
          List<String> names = actual.propertyStream().map(Map.Entry::getKey).toList();
          found.add(
              path
                  + ": expected "
                  + shown(field.getValue())
                  + ", but there is no such field. There are "
                  + String.join(", ", names)
                  + ".");
        }
      }
    } else if (expected.isArray() && actual.isArray() && expected.size() == actual.size()) {
      IntStream.range(0, expected.size())
          .forEach(
              at ->
                  found.addAll(
                      differences(where + "[" + (at + 1) + "]", expected.get(at), actual.get(at))));
    } else if (expected.isArray() && actual.isArray()) {
      found.add(
          where
              + ": expected "
              + expected.size()
              + ", but got "
              + actual.size()
              + (actual.isEmpty() ? "." : ":"));
      actual.valueStream().limit(20).forEach(entry -> found.add("  " + shown(entry)));
    } else if (!isSame(expected, actual)) {
      found.add(where + ": expected " + shown(expected) + ", but got " + shown(actual) + ".");
    }
    return found;
  }

  private static boolean isSame(JsonNode expected, JsonNode actual) {
    if (expected.isNull()) {
      return actual.isNull() || actual.isMissingNode();
    } else if (expected.isNumber() && actual.isNumber()) {
      return expected.decimalValue().compareTo(actual.decimalValue()) == 0;
    } else if (expected.isTextual() && (actual.isTextual() || expected.asText().contains("*"))) {
      return matches(expected.asText(), actual.isTextual() ? actual.asText() : Json.text(actual));
    }
    return expected.equals(actual);
  }

  static boolean matches(String pattern, String text) {
    String[] parts = pattern.split("\\*", -1);
    if (parts.length == 1 || !text.startsWith(parts[0])) {
      return text.equals(pattern);
    }
    int at = parts[0].length();
    for (int part = 1; part < parts.length - 1 && at >= 0; part++) {
      int found = text.indexOf(parts[part], at);
      at = found < 0 ? -1 : found + parts[part].length();
    }
    return at >= 0 && text.substring(at).endsWith(parts[parts.length - 1]);
  }

  private static String shown(JsonNode value) {
    String text = Json.text(value);
    return text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
  }
}
