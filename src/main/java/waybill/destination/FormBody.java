package waybill.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.support.Json;

/** JSON as a form, nested as {@code items[0][price]=...}. Nulls are left out. */
final class FormBody {
  private FormBody() {}

  static String of(JsonNode json) {
    return json.propertyStream()
        .flatMap(field -> pairs(field.getKey(), field.getValue()))
        .collect(joining("&"));
  }

  private static Stream<String> pairs(String name, JsonNode value) {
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
    return value.isNull()
        ? Stream.empty()
        : Stream.of(UrlTemplate.encode(name) + "=" + UrlTemplate.encode(Json.asText(value)));
  }
}
