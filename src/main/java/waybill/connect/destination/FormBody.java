package waybill.connect.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hc.client5.http.entity.mime.HttpMultipartMode;
import org.apache.hc.client5.http.entity.mime.MultipartEntityBuilder;
import org.apache.hc.core5.http.ContentType;
import waybill.base.BodyText;
import waybill.base.Digest;
import waybill.base.ExactBytes;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.durable.Hold;
import waybill.durable.queue.Payload;

/** JSON as a form, nested as {@code items[0][price]=...}. Nulls are left out. */
final class FormBody {
  static final String MULTIPART = "multipart/form-data";

  private FormBody() {}

  static String of(JsonNode json, String type) {
    return fields(json, any -> false)
        .map(pair -> escape(pair.getKey(), type) + "=" + escape(Json.asText(pair.getValue()), type))
        .collect(joining("&"));
  }

  /**
   * The form with its files as file parts. The boundary follows from the content, so that a repeat
   * has the same bytes.
   */
  static Payload multipart(JsonNode json) {
    MultipartEntityBuilder form =
        MultipartEntityBuilder.create().setMode(HttpMultipartMode.LEGACY).setCharset(UTF_8);
    List<String> digests = new ArrayList<>();
    fields(json, value -> NamedFile.ifTyped(value).isPresent())
        .forEach(
            field -> {
              Optional<NamedFile> file = NamedFile.ifTyped(field.getValue());
              byte[] content =
                  file.map(NamedFile::content)
                      .orElseGet(() -> Json.asText(field.getValue()).getBytes(UTF_8));
              form.addBinaryBody(
                  quotable(field.getKey()),
                  content,
                  ContentType.parse(file.map(NamedFile::type).orElse("text/plain")),
                  file.map(its -> quotable(its.name().isEmpty() ? "file" : its.name()))
                      .orElse(null));
              digests.add(Digest.of(content));
            });
    String boundary = "waybill-" + Digest.of(digests.toArray(String[]::new));
    return new Payload(
        Payload.Form.BYTES,
        MULTIPART + "; boundary=" + boundary,
        ExactBytes.of(form.setBoundary(boundary).build()::writeTo),
        "{}");
  }

  /** As browsers write a name. */
  private static String quotable(String name) {
    return name.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A");
  }

  private static Stream<Map.Entry<String, JsonNode>> fields(
      JsonNode json, Predicate<JsonNode> isFile) {
    if (!json.isObject() && !json.isNull()) {
      throw new Hold("a form is made of a JSON object, and the body is not one");
    }
    return json.propertyStream().flatMap(field -> pairs(field.getKey(), field.getValue(), isFile));
  }

  /** The files of a list all go under its name. */
  private static Stream<Map.Entry<String, JsonNode>> pairs(
      String name, JsonNode value, Predicate<JsonNode> isFile) {
    if (value.isObject() && !isFile.test(value)) {
      return value
          .propertyStream()
          .flatMap(f -> pairs(name + "[" + f.getKey() + "]", f.getValue(), isFile));
    }
    if (value.isArray()) {
      return IntStream.range(0, value.size())
          .boxed()
          .flatMap(
              i ->
                  pairs(
                      isFile.test(value.get(i)) ? name : name + "[" + i + "]",
                      value.get(i),
                      isFile));
    }
    return value.isNull() ? Stream.empty() : Stream.of(Map.entry(name, value));
  }

  /** ISO 8859-1 has a character for each byte, so it carries the bytes of any charset. */
  private static String escape(String text, String type) {
    return URLEncoder.encode(new String(BodyText.encode(text, type), ISO_8859_1), ISO_8859_1)
        .replace("+", "%20");
  }
}
