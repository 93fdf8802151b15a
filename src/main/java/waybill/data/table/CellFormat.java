package waybill.data.table;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Shows a number as a workbook's format code does, except where the code would hide what was
 * entered: exponents and fractions are written as plain decimals. A date whose form depends on the
 * reader's country is written as 2027-01-31.
 */
final class CellFormat {
  private static final MathContext DIGITS = new MathContext(15, RoundingMode.HALF_UP);
  private static final BigDecimal TOO_LONG = new BigDecimal("1e15");
  private static final int LONGEST_CODE = 255;
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?is)\"[^\"]*+\"|[\\\\_*].|\\[[^]]*+]|general|am/pm|e[-+]|y++|m++|d++|h++|s++|.");
  private static final Pattern CONDITION =
      Pattern.compile("\\[(<=|>=|<>|<|>|=)(-?\\d++(?:\\.\\d++)?)]");

  /**
   * The formats that a workbook names by an id alone, as ECMA-376 lists them. Fractions and
   * exponents are left out, since they show as General.
   */
  private static final Map<Integer, String> BUILT_IN =
      Map.ofEntries(
          Map.entry(1, "0"),
          Map.entry(2, "0.00"),
          Map.entry(3, "#,##0"),
          Map.entry(4, "#,##0.00"),
          Map.entry(9, "0%"),
          Map.entry(10, "0.00%"),
          Map.entry(15, "d-mmm-yy"),
          Map.entry(16, "d-mmm"),
          Map.entry(17, "mmm-yy"),
          Map.entry(18, "h:mm AM/PM"),
          Map.entry(19, "h:mm:ss AM/PM"),
          Map.entry(20, "h:mm"),
          Map.entry(21, "h:mm:ss"),
          Map.entry(37, "#,##0 ;(#,##0)"),
          Map.entry(38, "#,##0 ;(#,##0)"),
          Map.entry(39, "#,##0.00;(#,##0.00)"),
          Map.entry(40, "#,##0.00;(#,##0.00)"),
          Map.entry(45, "mm:ss"),
          Map.entry(46, "[h]:mm:ss"),
          Map.entry(47, "mm:ss"));

  /**
   * The code's sections, as tokens. Unless they have conditions, they are for positive numbers,
   * negative numbers and zero, in that order.
   */
  private final List<List<String>> sections = new ArrayList<>();

  CellFormat(String code) {
    sections.add(new ArrayList<>());
    TOKEN
        .matcher(code.length() > LONGEST_CODE ? "General" : code)
        .results()
        .map(MatchResult::group)
        .forEach(
            token -> {
              if (token.equals(";")) {
                sections.add(new ArrayList<>());
              } else {
                sections.get(sections.size() - 1).add(token);
              }
            });
  }

  /**
   * The format code of a cell. Some built-in date formats have only an id and follow the reader's
   * country, and these get an ISO code.
   */
  static String code(int number, @Nullable String stated) {
    if (number == 14
        || (stated == null && ((number >= 27 && number <= 36) || (number >= 50 && number <= 58)))) {
      return "yyyy-mm-dd";
    }
    return number == 22
        ? "yyyy-mm-dd hh:mm"
        : requireNonNullElse(stated, BUILT_IN.getOrDefault(number, "General"));
  }

  boolean isDate() {
    return sections.get(0).stream().anyMatch(CellDate::isPart);
  }

  Cell show(BigDecimal stored, boolean from1904) {
    BigDecimal value = stored.round(DIGITS).stripTrailingZeros();
    if (value.abs().compareTo(TOO_LONG) >= 0 || value.scale() > 100) {
      return Cell.unreadable(
          value.toString(),
          "has more digits than a spreadsheet keeps of a number. Format its column as text, and enter it again");
    }
    int chosen = sectionFor(value);
    List<String> tokens = sections.get(chosen);
    if (tokens.stream().anyMatch(CellDate::isPart)) {
      // Years of another calendar, such as the Japanese eras, are written the ISO way.
      return CellDate.show(
          tokens.stream().anyMatch(token -> token.matches("(?i)[geb]"))
              ? List.of("yyyy", "-", "mm", "-", "dd")
              : tokens,
          value,
          from1904);
    }
    if (tokens.stream().noneMatch(CellFormat::isDigit)
        || tokens.stream().anyMatch(token -> token.matches("(?i)e[-+]"))
        || (tokens.contains("/") && tokens.contains("?"))) {
      return new Cell(value.toPlainString(), value, null);
    }
    return number(tokens, value, chosen == 0 && value.signum() < 0);
  }

  private int sectionFor(BigDecimal value) {
    boolean conditional = false;
    for (int at = 0; at < sections.size(); at++) {
      Optional<Matcher> condition =
          sections.get(at).stream().map(CONDITION::matcher).filter(Matcher::matches).findFirst();
      if (condition.isPresent() ? holds(condition.get(), value) : conditional) {
        return at;
      }
      conditional |= condition.isPresent();
    }
    int bySign = value.signum() < 0 ? 1 : value.signum() == 0 ? 2 : 0;
    return bySign < sections.size() && !conditional ? bySign : 0;
  }

  private static boolean holds(Matcher condition, BigDecimal value) {
    int order = value.compareTo(new BigDecimal(condition.group(2)));
    return condition.group(1).contains(order < 0 ? "<" : order > 0 ? ">" : "=");
  }

  private static boolean isDigit(String token) {
    return token.equals("0") || token.equals("#") || token.equals("?");
  }

  /** The text that a literal token shows, such as a quoted word or a currency sign. */
  static String literal(String token) {
    return switch (token.length() > 1 ? token.charAt(0) : ' ') {
      case '"' -> token.substring(1, token.length() - 1);
      case '\\' -> token.substring(1);
      case '_', '*' -> "";
      case '[' -> token.startsWith("[$") ? token.replaceFirst("(?s)^\\[\\$([^]-]*).*", "$1") : "";
      default -> token;
    };
  }

  private static Cell number(List<String> tokens, BigDecimal value, boolean minus) {
    int point = tokens.contains(".") ? tokens.indexOf(".") : tokens.size();
    List<String> whole = tokens.subList(0, point);
    List<String> fraction = tokens.subList(point, tokens.size());
    boolean percent = tokens.contains("%");
    BigDecimal shown =
        value
            .movePointRight(percent ? 2 : 0)
            .setScale(
                (int) fraction.stream().filter(CellFormat::isDigit).count(), RoundingMode.HALF_UP);
    String[] digits = shown.abs().toPlainString().split("\\.", -1);
    String text =
        wholePart(whole, digits[0].equals("0") ? "" : digits[0])
            + fractionPart(fraction, digits.length > 1 ? digits[1] : "");
    return new Cell(((minus ? "-" : "") + text).strip(), percent ? null : shown, null);
  }

  /** Fills the digit placeholders from the right. The leftmost takes all remaining digits. */
  private static String wholePart(List<String> tokens, String digits) {
    int first =
        IntStream.range(0, tokens.size())
            .filter(at -> isDigit(tokens.get(at)))
            .findFirst()
            .orElse(-1);
    boolean grouped = tokens.contains(",");
    StringBuilder reversed = new StringBuilder(first < 0 ? digits : "").reverse();
    int written = 0;
    for (int at = tokens.size() - 1; at >= 0; at--) {
      String token = tokens.get(at);
      if (!isDigit(token)) {
        reversed.append(new StringBuilder(token.equals(",") ? "" : literal(token)).reverse());
      } else if (written < digits.length() || token.equals("0")) {
        do {
          reversed.append(grouped && written > 0 && written % 3 == 0 ? "," : "");
          reversed.append(
              written < digits.length() ? digits.charAt(digits.length() - 1 - written) : '0');
          written++;
        } while (at == first && written < digits.length());
      }
    }
    return reversed.reverse().toString();
  }

  private static String fractionPart(List<String> tokens, String digits) {
    int needed = digits.replaceFirst("0+$", "").length();
    StringBuilder text = new StringBuilder();
    int place = 0;
    for (String token : tokens) {
      if (isDigit(token)) {
        text.append(place < needed || token.equals("0") ? digits.substring(place, place + 1) : "");
        place++;
      } else if (!token.equals(",")
          && !(token.equals(".") && needed == 0 && !tokens.contains("0"))) {
        text.append(literal(token));
      }
    }
    return text.toString();
  }
}
