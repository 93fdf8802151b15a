package waybill.connect.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.durable.Hold;

/** JSON as a form, nested as {@code items[0][price]=...}. Nulls are left out. */
final class FormBody {
  private FormBody() {}

  static String of(JsonNode json, String type) {
    if (!json.isObject() && !json.isNull()) {
      throw new Hold("a form is made of a JSON object, and the body is not one");
    }
    return json.propertyStream()
        .flatMap(field -> pairs(field.getKey(), field.getValue()))
        .map(pair -> escape(pair.getKey(), type) + "=" + escape(pair.getValue(), type))
        .collect(joining("&"));
  }

  private static Stream<Map.Entry<String, String>> pairs(String name, JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .flatMap(f -> pairs(name + "[" + f.getKey() + "]", f.getValue()));
    }
    if (value.isArray()) {
      return IntStream.range(0, value.size())
          .boxed()
          .flatMap(i -> pairs(name + "[" + i + "]", value.get(i)));
    }
    return value.isNull() ? Stream.empty() : Stream.of(Map.entry(name, Json.asText(value)));
  }

  /** ISO 8859-1 has a character for each byte, so it carries the bytes of any charset. */
  private static String escape(String text, String type) {
    return URLEncoder.encode(new String(BodyText.encode(text, type), ISO_8859_1), ISO_8859_1)
        .replace("+", "%20");
  }
}
