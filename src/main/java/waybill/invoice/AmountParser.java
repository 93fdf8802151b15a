package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.base.Causes;

/** Reads amounts of money as people write them. Text that could mean two amounts is refused. */
public final class AmountParser {
  private static final Pattern FORM =
      Pattern.compile("([\\p{L}\\p{Sc}]{0,3})([\\d.,]{1,40})([\\p{L}\\p{Sc}]{0,3})");
  private static final Pattern GROUPING =
      Pattern.compile("(?<=\\d)[\\h'’](?=\\d{3}(?!\\d))|\\h+(?!\\d)|(?<!\\d)\\h+");
  private static final Map<String, String> SIGNS =
      Map.of("€", "EUR", "£", "GBP", "$", "..D|MXN|BRL", "¥", "JPY|CNY", "₹", "INR");
  private static final BigDecimal TOO_LARGE = new BigDecimal("1e15");

  private AmountParser() {}

  /** A JSON number is exact as it is; text is read like a spreadsheet's cell. */
  static BigDecimal of(JsonNode value, String currency) {
    return value.isNumber()
        ? checked(value.decimalValue(), value.asText())
        : parse(value.asText(""), currency);
  }

  static BigDecimal parse(String text, String currency) {
    Matcher form = FORM.matcher(GROUPING.matcher(text).replaceAll(""));
    if (text.matches("(?i)\\s*\\d([.,]\\d+)?e[-+]?\\d+\\s*")) {
      throw refusal(text, "may have been rounded by a spreadsheet. Format its column as a number.");
    }
    if (!form.matches()) {
      throw refusal(text, "is not a positive number");
    }
    String sign = (form.group(1) + form.group(3)).toUpperCase(Locale.ROOT);
    if (!sign.isEmpty() && !currency.matches(SIGNS.getOrDefault(sign, Pattern.quote(sign)))) {
      throw refusal(text, "is not in " + currency);
    }
    String number = form.group(2);
    if (number.matches("[1-9]\\d{0,2}[.,]\\d{3}")) {
      String fraction = plain(new BigDecimal(number.replace(',', '.'))).toPlainString();
      throw refusal(
          text,
          "is ambiguous. Write %s.00 if its separator marks thousands, or %s if it marks decimals"
              .formatted(
                  number.replaceAll("\\D", ""),
                  fraction.matches(".*\\.\\d{3}") ? fraction + "0" : fraction));
    }
    if (number.matches("\\d*[.,]\\d+|\\d+")) {
      return checked(new BigDecimal(number.replace(',', '.')), text);
    }
    if (number.matches("[1-9]\\d{0,2}(,\\d{2,3})*,\\d{3}(\\.\\d+)?")) {
      return checked(new BigDecimal(number.replace(",", "")), text);
    }
    if (number.matches("[1-9]\\d{0,2}(\\.\\d{3})+(,\\d+)?")) {
      return checked(new BigDecimal(number.replace(".", "").replace(',', '.')), text);
    }
    throw refusal(text, "is not a positive number");
  }

  private static BigDecimal checked(BigDecimal amount, String text) {
    if (amount.signum() <= 0 || amount.compareTo(TOO_LARGE) >= 0) {
      throw refusal(text, "is not above 0 and below 10^15");
    }
    if (amount.stripTrailingZeros().scale() > 4) {
      throw refusal(text, "has more than four decimals");
    }
    return plain(amount);
  }

  /**
   * Gives the amount two decimals, or more if it needs them, so that {@code equals} holds for equal
   * amounts.
   */
  static BigDecimal plain(BigDecimal amount) {
    return amount.setScale(
        Math.max(2, amount.stripTrailingZeros().scale()), RoundingMode.UNNECESSARY);
  }

  /**
   * The amount as a text that is read back as itself. Three decimals get a fourth, or 1.234 might
   * mean 1234.
   */
  public static String unambiguous(BigDecimal amount) {
    return amount.toPlainString() + (amount.scale() == 3 ? "0" : "");
  }

  static String currency(String text) {
    String code = text.strip().toUpperCase(Locale.ROOT);
    if (!code.matches("[A-Z]{3}")) {
      throw new InvalidInput(
          "the currency '" + Causes.line(text) + "' is not a three-letter code such as EUR");
    }
    return code;
  }

  private static InvalidInput refusal(String text, String why) {
    return new InvalidInput("the amount '" + Causes.line(text) + "' " + why);
  }
}
