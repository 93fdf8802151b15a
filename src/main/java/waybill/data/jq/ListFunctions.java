package waybill.data.jq;

import static waybill.data.jq.ExactArithmetic.ORDER;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.exception.JsonQueryTypeException;
import waybill.base.Json;

/** The functions that order and search lists, by {@link ExactArithmetic#ORDER}. */
final class ListFunctions {
  private ListFunctions() {}

  static void addTo(FunctionScope functions) {
    functions
        .root()
        .addFunction(
            "group_by",
            1,
            (scope, key, in, path, output, version) -> {
              Map<JsonNode, ArrayNode> groups = new TreeMap<>(ORDER);
              for (JsonNode item : FunctionScope.list(in)) {
                JsonNode keys = Json.array().addAll(FunctionScope.results(key.get(0), scope, item));
                groups.computeIfAbsent(keys, unused -> Json.array()).add(item);
              }
              output.emit(Json.array().addAll(groups.values()), null);
            });
    functions.add("indices", 1, (in, values) -> indices(in, values.get(0)));
    functions.add(
        "contains",
        1,
        (in, values) -> {
          if (in.getNodeType() != values.get(0).getNodeType()) {
            throw new JsonQueryTypeException("%s cannot contain %s", in, values.get(0));
          }
          return contains(in, values.get(0));
        });
    functions.define(
        """
        def sort_by(key): [group_by(key)[][]];
        def min_by(key): group_by(key)[0][0];
        def max_by(key): group_by(key)[-1][-1];
        def index($part): indices($part)[0];
        def rindex($part): indices($part)[-1];
        def bsearch($value): index([$value]) // -1 - (map(select(. < $value)) | length);
        def toarray: if type == "array" then . else [.] end;
        def IN(values): . as $value | any(values; . == $value);
        def IN(these; those): any(these; IN(those));
        def INDEX(items; key): [items | {key: (key | tostring), value: .}] | from_entries;
        def INDEX(key): INDEX(.[]; key);
        """);
  }

  private static JsonNode indices(JsonNode whole, JsonNode part) throws JsonQueryException {
    if (whole.isNull()) {
      return BodyInput.requireJson(whole);
    }
    ArrayNode found = Json.array();
    if (whole.isTextual()) {
      String text = whole.asText();
      String word = FunctionScope.string(part);
      for (int at = text.indexOf(word);
          at >= 0 && !word.isEmpty();
          at = text.indexOf(word, at + 1)) {
        found.add(text.codePointCount(0, at));
      }
      return found;
    }
    List<JsonNode> row = part.isArray() ? part.valueStream().toList() : List.of(part);
    IntStream.rangeClosed(0, row.isEmpty() ? -1 : FunctionScope.list(whole).size() - row.size())
        .filter(
            start ->
                IntStream.range(0, row.size())
                    .allMatch(at -> ORDER.compare(whole.get(start + at), row.get(at)) == 0))
        .forEach(found::add);
    return found;
  }

  private static boolean contains(JsonNode whole, JsonNode part) {
    if (whole.isTextual() && part.isTextual()) {
      return whole.asText().contains(part.asText());
    } else if (whole.isArray() && part.isArray()) {
      return part.valueStream()
          .allMatch(wanted -> whole.valueStream().anyMatch(item -> contains(item, wanted)));
    } else if (whole.isObject() && part.isObject()) {
      return part.propertyStream()
          .allMatch(
              field ->
                  whole.has(field.getKey())
                      && contains(whole.get(field.getKey()), field.getValue()));
    }
    return ORDER.compare(whole, part) == 0;
  }
}
