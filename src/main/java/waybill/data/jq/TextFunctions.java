package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.PlainDecimal;

/** The functions that read and write text. All write a number in plain digits. */
final class TextFunctions {
  private TextFunctions() {}

  static void addTo(FunctionScope functions, Map<String, Predicate<String>> tests) {
    functions.add("tostring", TextFunctions::text);
    functions.add("tojson", in -> Json.text(BodyInput.requireWritable(in)));
    functions.add("fromjson", in -> parse(FunctionScope.string(in)));
    functions.add("digest", in -> Digest.of(text(in)));
    functions.add("md5", in -> Digest.md5(text(in)));
    tests.forEach((name, test) -> functions.add(name, in -> test.test(text(in))));
    functions.add("trim", in -> word(in).strip());
    functions.add("ltrim", in -> word(in).stripLeading());
    functions.add("rtrim", in -> word(in).stripTrailing());
    // The library's three lose each character beyond U+FFFF, such as an emoji.
    functions.add("ascii_downcase", in -> shift(FunctionScope.string(in), 'A', 'a'));
    functions.add("ascii_upcase", in -> shift(FunctionScope.string(in), 'a', 'A'));
    functions.add("implode", TextFunctions::implode);
    for (String format : List.of("@uri", "@html", "@base64")) {
      prepare(functions, format, 0, TextFunctions::text);
    }
    for (String format : List.of("@csv", "@tsv", "@sh")) {
      prepare(functions, format, 0, TextFunctions::withPlainNumbers);
    }
    prepare(functions, "join", 1, TextFunctions::withPlainNumbers);
    functions.define(
        """
        def trimstr($part): ltrimstr($part) | rtrimstr($part);
        def toboolean:
          if . == true or . == "true" then true
          elif . == false or . == "false" then false
          else error("\\(tojson) is neither true nor false") end;
        """);
  }

  /** A string as it is, and any other value as its JSON. */
  private static String text(JsonNode value) {
    return value.isTextual() ? value.asText() : Json.text(BodyInput.requireWritable(value));
  }

  /** A field such as a postcode may come as a number. */
  private static String word(JsonNode value) throws JsonQueryException {
    return value.isNumber() ? text(value) : FunctionScope.string(value);
  }

  private static JsonNode parse(String text) throws JsonQueryException {
    JsonNode json = Json.parseOrMissing(text);
    if (json.isMissingNode()) {
      throw new JsonQueryException("%s is not JSON", Json.of(text));
    }
    return json;
  }

  private static String shift(String text, char from, char to) {
    char[] letters = text.toCharArray();
    for (int at = 0; at < letters.length; at++) {
      if (letters[at] >= from && letters[at] <= from + ('z' - 'a')) {
        letters[at] = (char) (letters[at] - from + to);
      }
    }
    return new String(letters);
  }

  private static String implode(JsonNode codes) throws JsonQueryException {
    StringBuilder text = new StringBuilder();
    for (JsonNode code : FunctionScope.list(codes)) {
      if (!code.canConvertToInt() || !Character.isValidCodePoint(code.intValue())) {
        throw new JsonQueryException("%s is not the code of a character", code);
      }
      text.appendCodePoint(code.intValue());
    }
    return text.toString();
  }

  /** Keeps the library's function, and changes its input first. */
  private static void prepare(
      FunctionScope functions, String name, int arity, FunctionScope.OfInput how) {
    Function library = functions.root().getFunction(name, arity);
    functions
        .root()
        .addFunction(
            name,
            arity,
            (scope, arguments, in, path, output, version) ->
                library.apply(scope, arguments, Json.of(how.apply(in)), null, output, version));
  }

  private static JsonNode withPlainNumbers(JsonNode value) throws JsonQueryException {
    if (value.isArray()) {
      ArrayNode plain = Json.array();
      for (JsonNode item : value) {
        plain.add(withPlainNumbers(item));
      }
      return plain;
    } else if (value.isObject()) {
      ObjectNode plain = Json.object();
      for (Map.Entry<String, JsonNode> field : value.properties()) {
        plain.set(field.getKey(), withPlainNumbers(field.getValue()));
      }
      return plain;
    }
    return value.isFloatingPointNumber()
        ? DecimalNode.valueOf(PlainDecimal.of(ExactArithmetic.decimal(value)))
        : value;
  }
}
