package waybill.base;

import java.net.UnknownHostException;
import java.util.regex.Pattern;
import waybill.base.settings.Secrets;

/** Causes as people read them in alerts and the history: one line, of bounded length. */
public final class Causes {
  private static final int LONGEST = 500;
  private static final Pattern BREAKS = Pattern.compile("[\\s\\p{Cc}\\p{Zl}\\p{Zp}]+");

  /** An exception whose message says all that its causes would. */
  public interface Complete {}

  private Causes() {}

  /** Secrets are hidden first, so that the cut leaves no part of one. */
  public static String line(String text, Secrets secrets) {
    return line(secrets.hide(text));
  }

  public static String line(String text) {
    String line = (isPlain(text) ? text : BREAKS.matcher(text).replaceAll(" ")).strip();
    return line.length() > LONGEST ? line.substring(0, LONGEST) + "..." : line;
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return !text.contains("  ");
  }

  /**
   * Gives the innermost exception's message. The outer ones add ids that differ on every attempt.
   */
  public static String describe(Throwable failure) {
    Throwable root = failure;
    for (int depth = 0;
        root.getCause() != null && !(root instanceof Complete) && depth < 20;
        depth++) {
      root = root.getCause();
    }
    String message = root.getMessage();
    if (root instanceof UnknownHostException) {
      return "unknown host " + message;
    }
    return message == null || message.isBlank()
        ? root.getClass().getSimpleName()
        : message.replaceAll("Exchange\\[[^]]*]", "the exchange");
  }
}
