package waybill.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.durable.Hold;
import waybill.support.Json;

/** JSON as a form, nested as {@code items[0][price]=...}. Nulls are left out. */
final class FormBody {
  private FormBody() {}

  static String of(JsonNode json, Charset charset) {
    if (!json.isObject() && !json.isNull()) {
      throw new Hold("a form is made of a JSON object, and the body is not one");
    }
    return json.propertyStream()
        .flatMap(field -> pairs(field.getKey(), field.getValue()))
        .map(pair -> escape(pair.getKey(), charset) + "=" + escape(pair.getValue(), charset))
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

  private static String escape(String text, Charset charset) {
    var unused = encode(text, charset);
    return URLEncoder.encode(text, charset).replace("+", "%20");
  }

  static byte[] encode(String text, Charset charset) {
    if (!charset.newEncoder().canEncode(text)) {
      throw new Hold("the body has a character that " + charset + " lacks");
    }
    return text.getBytes(charset);
  }
}
