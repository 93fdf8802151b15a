package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;

/** Percent-encoding in a URL. */
public final class PercentEncoding {
  private PercentEncoding() {}

  /** Decodes the text. A plus sign stays a plus sign, whereas in a form it would mean a space. */
  public static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
