package waybill.base;

import java.math.BigDecimal;

/** A decimal whose text has no exponent, for code that writes a value by its {@code toString}. */
public final class PlainDecimal extends BigDecimal {
  /** Jackson reads no longer number, so a longer one could not pass a hand-off. */
  public static final int MOST_DIGITS = 1000;

  /** A number such as 1e999999999, whose digits would fill the memory. */
  public static final class TooLong extends IllegalArgumentException {
    private TooLong(String message) {
      super(message);
    }
  }

  private PlainDecimal(BigDecimal number) {
    super(number.unscaledValue(), number.scale());
  }

  /** The same number, of this class only if its text would otherwise have an exponent. */
  public static BigDecimal of(BigDecimal number) {
    if (bounded(number).scale() < 0) {
      return number.setScale(0);
    }
    return number.toString().contains("E") ? new PlainDecimal(number) : number;
  }

  /** Gives the number, or throws {@link TooLong}. */
  public static BigDecimal bounded(BigDecimal number) {
    if (!fits(number)) {
      String text = number.toString();
      throw tooLong(text.length() > 30 ? text.substring(0, 30) + "..." : text);
    }
    return number;
  }

  public static TooLong tooLong(String number) {
    return new TooLong("the number " + number + " has more than " + MOST_DIGITS + " digits");
  }

  static boolean fits(BigDecimal number) {
    long whole = Math.max(1, (long) number.precision() - number.scale());
    return whole + Math.max(0, number.scale()) <= MOST_DIGITS;
  }

  @Override
  public String toString() {
    return toPlainString();
  }
}
