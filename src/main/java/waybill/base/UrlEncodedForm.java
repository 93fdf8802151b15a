package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a request's body of the type {@code application/x-www-form-urlencoded}. */
public final class UrlEncodedForm {

  public static final String TYPE = "application/x-www-form-urlencoded";

  private UrlEncodedForm() {}

  public static boolean isType(@Nullable String contentType) {
    return String.valueOf(contentType).startsWith(TYPE);
  }

  /**
   * The body's fields, if it is a form. A body that begins like JSON is not one, since curl and
   * some HTTP actions label JSON as a form by default. Throws {@link IllegalArgumentException} for
   * a form that cannot be read.
   */
  public static Optional<ObjectNode> in(byte[] body, @Nullable String contentType) {
    String text = isType(contentType) ? new String(body, UTF_8) : null;
    if (text == null || text.matches("(?s)\\s*+[{\\[].*")) {
      return Optional.empty();
    }
    ObjectNode fields = Json.object();
    for (String pair : text.strip().split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String name = URLDecoder.decode(parts[0], UTF_8);
      if (fields.has(name)) {
        throw new IllegalArgumentException("the form has the field " + name + " more than once");
      }
      if (!name.isEmpty()) {
        fields.put(name, parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
      }
    }
    return Optional.of(fields);
  }
}
