package waybill.base;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a request's body of the type {@code application/x-www-form-urlencoded}. */
public final class UrlEncodedForm {
  /** A percent sign that escapes nothing stands for itself, as it does in a browser. */
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  public static final String TYPE = "application/x-www-form-urlencoded";

  private static final Pattern CHARSET_FIELD = Pattern.compile("(?:^|&)_charset_=([\\w-]+)");

  private UrlEncodedForm() {}

  public static boolean isType(@Nullable String contentType) {
    return String.valueOf(contentType).toLowerCase(Locale.ROOT).startsWith(TYPE);
  }

  /**
   * The body's fields, if it is a form. A body that begins like JSON is not one, since curl and
   * some HTTP actions label JSON as a form by default. Throws {@link IllegalArgumentException} for
   * a form that cannot be read.
   */
  public static Optional<ObjectNode> in(byte[] body, @Nullable String contentType) {
    // This charset has a character for each byte.
    String bytes =
        isType(contentType)
            ? new String(body, ISO_8859_1).replaceFirst("^\u00EF\u00BB\u00BF", "")
            : null;
    if (bytes == null || bytes.matches("(?s)\\s*+[{\\[].*")) {
      return Optional.empty();
    }
    Matcher stated = CHARSET_FIELD.matcher(bytes);
    String type =
        BodyText.charsetName(contentType).isEmpty() && stated.find()
            ? TYPE + "; charset=" + stated.group(1)
            : contentType;
    ObjectNode fields = Json.object();
    for (String pair : bytes.replaceAll("^[ \\r\\n]++|[ \\r\\n]++$", "").split("&", -1)) {
      String[] parts = LONE_PERCENT.matcher(pair).replaceAll("%25").split("=", 2);
      String name = decode(parts[0], type);
      add(fields, name, TextNode.valueOf(parts.length < 2 ? "" : decode(parts[1], type)));
    }
    return Optional.of(fields);
  }

  private static String decode(String escaped, @Nullable String type) {
    return text(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1), type);
  }

  /** A field's text. To browsers, ISO-8859-1 means Windows-1252. */
  public static String text(byte[] value, @Nullable String type) {
    try {
      return BodyText.decode(
          value, type == null ? null : type.replaceFirst("(?i)iso-8859-1(?!\\d)", "windows-1252"));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          e.getMessage() + ". A form must be in UTF-8, or name its charset in its Content-Type");
    }
  }

  /** Adds a field of a posted form. One that repeats, or whose name ends in [], is a list. */
  public static void add(ObjectNode fields, String name, JsonNode value) {
    JsonNode before = fields.path(name);
    if (before instanceof ArrayNode list) {
      list.add(value);
    } else if (!before.isMissingNode()) {
      fields.putArray(name).add(before).add(value);
    } else if (!name.isEmpty()) {
      fields.set(name, name.endsWith("[]") ? Json.array().add(value) : value);
    }
  }
}
