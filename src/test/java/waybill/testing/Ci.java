package waybill.testing;

/** In CI no test is skipped for a missing part, and the longest ones have their full size. */
public final class Ci {
  public static final boolean IS_ON = System.getenv("CI") != null;

  private Ci() {}

  /** The first size in CI, and the second elsewhere. */
  public static int size(int full, int small) {
    return IS_ON ? full : small;
  }
}
