package waybill.base;

import java.util.Locale;

/** A number with its noun, such as "1 run" or "1,200 runs". */
public final class Plural {
  private Plural() {}

  public static String of(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
