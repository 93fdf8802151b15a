package waybill.data.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.base.PercentEncoding;
import waybill.durable.Hold;

/** Restores the sender's links where Safe Links or Proofpoint has replaced them. */
final class RewrittenLinks {
  /**
   * Matches a replaced link, with the real host that Proofpoint may add in brackets. A Mimecast
   * link matches too, but does not contain the original and so holds the step.
   */
  private static final Pattern WRAPPED =
      Pattern.compile(
          "(?i)https://(?:[\\w.-]{1,60}\\.safelinks\\.protection\\.(?:outlook\\.com|office365\\.us)"
              + "|urldefense\\.(?:proofpoint\\.com|com|us)|(?:protect-\\w++\\.mimecast|url\\.[\\w.]{1,20}\\.mimecastprotect)\\.com)"
              + "/([^\\s<>]*[\\w=$])(?: \\[(?:[\\w-]++(?:\\.|\\[\\.]))++[\\w-]++])?");

  private static final Pattern SAFE_LINK =
      Pattern.compile("[\\w/-]*+\\?(?:[^&]*+&)?url=([^&]++)&.*");
  private static final Pattern PROOFPOINT = Pattern.compile("v([12])/url\\?u=([^&]++)&.*");
  private static final Pattern PROOFPOINT_3 = Pattern.compile("v3/__(.+)__;([\\w-]*+)!.*");

  /**
   * Proofpoint's version 3 moves some characters to the end of the link. One star stands for one
   * such character, and two stars with a base64 digit stand for several.
   */
  private static final Pattern STARS = Pattern.compile("\\*(?:\\*([\\w-]))?");

  private static final String BASE64_DIGITS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  private static final int MOST_LAYERS = 8;

  private RewrittenLinks() {}

  static String restore(String value) {
    String text = value;
    for (int layers = 0; text.contains("://") && WRAPPED.matcher(text).find(); layers++) {
      if (layers == MOST_LAYERS) {
        throw lost();
      }
      text =
          WRAPPED
              .matcher(text)
              .replaceAll(link -> Matcher.quoteReplacement(original(link.group(1))));
    }
    return text;
  }

  private static String original(String path) {
    Matcher safe = SAFE_LINK.matcher(path);
    Matcher early = PROOFPOINT.matcher(path);
    Matcher third = PROOFPOINT_3.matcher(path);
    try {
      if (early.matches()) {
        return PercentEncoding.decode(
            early.group(1).equals("1")
                ? early.group(2)
                : early.group(2).replace('-', '%').replace('_', '/'));
      } else if (third.matches()) {
        return unstarred(
            third.group(1), ByteBuffer.wrap(Base64.getUrlDecoder().decode(third.group(2))));
      } else if (safe.matches()) {
        return PercentEncoding.decode(safe.group(1));
      }
    } catch (IllegalArgumentException | BufferUnderflowException e) {
      throw lost();
    }
    throw lost();
  }

  /**
   * Puts back the characters that the stars stand for. Only ASCII is restored, because it is not
   * documented whether a star counts bytes or characters.
   */
  private static String unstarred(String url, ByteBuffer aside) {
    String whole =
        STARS
            .matcher(url)
            .replaceAll(
                stars -> {
                  byte[] bytes =
                      new byte
                          [stars.group(1) == null ? 1 : BASE64_DIGITS.indexOf(stars.group(1)) + 2];
                  aside.get(bytes);
                  return Matcher.quoteReplacement(new String(bytes, US_ASCII));
                });
    if (aside.hasRemaining() || whole.indexOf('\uFFFD') >= 0) {
      throw lost();
    }
    return whole.replaceFirst("^(\\w++:/)(?!/)", "$1/");
  }

  private static Hold lost() {
    return new Hold(
        "a mail filter has replaced a link in the JSON, and the sender's cannot be restored");
  }
}
