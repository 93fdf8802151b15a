package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A body's bytes as text and back, in the charset that its Content-Type names. No character is ever
 * replaced: what does not fit throws an {@link IllegalArgumentException} that a person can read.
 */
public final class BodyText {
  /** Ends the stored Content-Type of a text that is not to be taken for the JSON it looks like. */
  public static final String LITERAL = ";waybill=text";

  private static final Pattern CHARSET =
      Pattern.compile("(?i);\\s*charset\\s*=\\s*[\"']?([^\\s;\"',]+)[\"']?");
  private static final Pattern JSON = Pattern.compile("(?i)\\s*[^;]*[/+-]json\\s*(;.*)?");

  private static final Pattern XML = Pattern.compile("(?i)\\s*[^;]*[/+]xml\\s*(;.*)?");

  private BodyText() {}

  /** A byte-order mark decides and is dropped. With no mark and no charset, the text is UTF-8. */
  public static String decode(byte[] body, @Nullable String contentType) {
    Charset charset = marked(body).orElseGet(() -> charset(contentType));
    int mark = beginsWithMark(body) ? 3 : 0;
    String text = new String(body, mark, body.length - mark, charset);
    if (text.indexOf('\uFFFD') < 0) {
      return text;
    }
    try {
      return charset
          .newDecoder()
          .decode(ByteBuffer.wrap(body, mark, body.length - mark))
          .toString();
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("the body is not text in " + charset.name());
    }
  }

  /**
   * Like {@link #decode}, for a text that is only shown or searched. What is not text is garbled.
   */
  public static String orGarbled(byte[] body, @Nullable String contentType) {
    try {
      return decode(body, contentType);
    } catch (IllegalArgumentException notText) {
      return new String(body, UTF_8);
    }
  }

  /** The charset that the body's byte-order mark names. That for UTF-16 drops the mark itself. */
  public static Optional<Charset> marked(byte[] body) {
    boolean utf16 = begins(body, 0xFE, 0xFF) || begins(body, 0xFF, 0xFE);
    return Optional.ofNullable(beginsWithMark(body) ? UTF_8 : utf16 ? UTF_16 : null);
  }

  /** Whether the body begins with UTF-8's byte-order mark. */
  public static boolean beginsWithMark(byte[] body) {
    return begins(body, 0xEF, 0xBB) && body.length > 2 && body[2] == (byte) 0xBF;
  }

  public static byte[] encode(String text, @Nullable String contentType) {
    Charset charset = charset(contentType);
    try {
      ByteBuffer encoded = charset.newEncoder().encode(CharBuffer.wrap(text));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return bytes;
    } catch (CharacterCodingException | UnsupportedOperationException e) {
      throw new IllegalArgumentException(
          "the body has a character that "
              + charset.name()
              + ", its Content-Type's charset, lacks");
    }
  }

  /** The charset that the type names, as it is written there. */
  public static Optional<String> charsetName(@Nullable String contentType) {
    if (contentType == null || contentType.indexOf(';') < 0) {
      return Optional.empty();
    }
    Matcher named = CHARSET.matcher(contentType);
    return named.find() ? Optional.of(named.group(1)) : Optional.empty();
  }

  public static boolean namesOtherThanUtf8(@Nullable String contentType) {
    return charsetName(contentType)
        .filter(name -> !name.equalsIgnoreCase("utf-8") && !name.equalsIgnoreCase("utf8"))
        .isPresent();
  }

  /** The type with UTF-8 in place of the charset that it names. */
  public static @Nullable String inUtf8(@Nullable String contentType) {
    return contentType == null ? null : CHARSET.matcher(contentType).replaceAll("; charset=UTF-8");
  }

  public static boolean namesJson(@Nullable String contentType) {
    return contentType != null
        && (contentType.equals("application/json") || JSON.matcher(contentType).matches());
  }

  public static boolean namesXml(@Nullable String contentType) {
    return contentType != null && XML.matcher(contentType).matches();
  }

  private static Charset charset(@Nullable String contentType) {
    Optional<String> name = charsetName(contentType);
    try {
      return name.map(Charset::forName).orElse(UTF_8);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the body's Content-Type names the unknown charset " + name.orElseThrow());
    }
  }

  private static boolean begins(byte[] body, int first, int second) {
    return body.length > 1 && body[0] == (byte) first && body[1] == (byte) second;
  }
}
