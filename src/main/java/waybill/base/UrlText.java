package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** Text as a part of a URL. */
public final class UrlText {
  private UrlText() {}

  /** Fits a path's segment as well as a query's value. */
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
