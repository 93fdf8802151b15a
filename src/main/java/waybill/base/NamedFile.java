package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Optional;

/**
 * A file, as routes pass it around: {@code {name, type, content}}. In JSON, the content is base64.
 * A file that a route makes may have a {@code text} instead.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record NamedFile(String name, String type, byte[] content) {
  public static final String ANY_TYPE = "application/octet-stream";

  /**
   * Gives the file, if the value has the fields of one. Throws {@link IllegalArgumentException} if
   * its content is not bytes.
   */
  public static Optional<NamedFile> of(JsonNode value) {
    boolean text = value.path("text").isTextual();
    if (!value.path("name").isTextual() || !(text || value.hasNonNull("content"))) {
      return Optional.empty();
    }
    String name = Causes.line(value.path("name").asText());
    String given = value.path("type").asText("");
    String type =
        given.matches("(?!multipart/|message/)[\\w.+-]+/[\\w.+-]+")
            ? given
            : text ? "text/plain" : ANY_TYPE;
    byte[] content;
    try {
      content =
          text ? value.path("text").asText().getBytes(UTF_8) : value.path("content").binaryValue();
    } catch (IOException notBase64) {
      content = null;
    }
    if (content == null) {
      throw new IllegalArgumentException(
          "the content of the file " + name + " is neither bytes nor base64");
    }
    return Optional.of(new NamedFile(name, type + (text ? "; charset=UTF-8" : ""), content));
  }

  /**
   * Like {@link #of}, for a value that may be any other object: a file then has a type, or nothing
   * but a name and a content.
   */
  public static Optional<NamedFile> ifTyped(JsonNode value) {
    boolean bare =
        value.has("content")
            && !value.hasNonNull("type")
            && value.size() == (value.has("type") ? 3 : 2);
    return bare || value.path("type").asText("").contains("/") ? of(value) : Optional.empty();
  }

  public ObjectNode toJson() {
    return Json.object().put("name", name).put("type", type).put("content", content);
  }
}
