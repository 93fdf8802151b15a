package waybill.data.table;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Shows a workbook's count of days as the date or time that its format code makes of it. */
final class CellDate {
  private static final int SECONDS_A_DAY = 86_400;
  private static final BigDecimal YEAR_10000 = new BigDecimal(2_958_466);

  /** Excel counts 29 February 1900, which did not exist, so days before this one are off by one. */
  private static final int FIRST_TRUE_DAY = 61;

  private CellDate() {}

  static boolean isPart(String token) {
    return token.matches("(?i)[ymdhs]++|\\[(h++|m++|s++)]");
  }

  /** The count of days for a date or time that is stored as ISO 8601 text. */
  static Optional<BigDecimal> days(String iso, boolean from1904) {
    LocalDate zero = from1904 ? LocalDate.of(1904, 1, 1) : LocalDate.of(1899, 12, 30);
    try {
      LocalDateTime time =
          LocalDateTime.parse(
              iso.matches("T?\\d\\d:.*")
                  ? zero + "T" + iso.replace("T", "")
                  : iso.contains("T") ? iso.replaceFirst("Z$", "") : iso + "T00:00");
      double days =
          (double) Duration.between(zero.atStartOfDay(), time).toSeconds() / SECONDS_A_DAY;
      return Optional.of(
          BigDecimal.valueOf(!from1904 && days >= 2 && days < FIRST_TRUE_DAY ? days - 1 : days));
    } catch (DateTimeException other) {
      return Optional.empty();
    }
  }

  static Cell show(List<String> tokens, BigDecimal days, boolean from1904) {
    if (days.signum() < 0 || days.compareTo(YEAR_10000) >= 0) {
      return Cell.unreadable(
          days.toPlainString(), "is formatted as a date, but is none. Format its column as text");
    }
    long seconds = Math.round(days.doubleValue() * SECONDS_A_DAY);
    LocalDate zero =
        from1904
            ? LocalDate.of(1904, 1, 1)
            : LocalDate.of(1899, 12, days.intValue() < FIRST_TRUE_DAY ? 31 : 30);
    LocalDateTime time = zero.atStartOfDay().plusSeconds(seconds);
    List<String> lower = tokens.stream().map(token -> token.toLowerCase(Locale.ROOT)).toList();
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < tokens.size(); at++) {
      String token = lower.get(at);
      if (token.startsWith("[") && isPart(token)) {
        text.append(seconds / (token.contains("h") ? 3600 : token.contains("m") ? 60 : 1));
      } else if (isPart(token) || token.equals("am/pm")) {
        text.append(DateTimeFormatter.ofPattern(pattern(lower, at), Locale.US).format(time));
      } else {
        text.append(CellFormat.literal(tokens.get(at)));
      }
    }
    return Cell.of(text.toString());
  }

  private static String pattern(List<String> tokens, int at) {
    int length = Math.min(4, tokens.get(at).length());
    return switch (tokens.get(at).charAt(0)) {
      case 'y' -> length > 2 ? "uuuu" : "uu";
      case 'd' -> (length > 2 ? "E" : "d").repeat(length);
      case 'h' -> (tokens.contains("am/pm") ? "h" : "H").repeat(Math.min(2, length));
      case 's' -> "s".repeat(Math.min(2, length));
      case 'm' -> (length <= 2 && isMinutes(tokens, at) ? "m" : "M").repeat(length);
      default -> "a";
    };
  }

  /** An m means minutes right after hours or right before seconds, and months otherwise. */
  private static boolean isMinutes(List<String> tokens, int at) {
    return tokens.subList(0, at).stream()
            .filter(CellDate::isPart)
            .reduce((earlier, later) -> later)
            .filter(part -> part.contains("h"))
            .isPresent()
        || tokens.subList(at + 1, tokens.size()).stream()
            .filter(CellDate::isPart)
            .findFirst()
            .filter(part -> part.contains("s"))
            .isPresent();
  }
}
