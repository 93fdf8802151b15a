package waybill.data.jq;

import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.INSTANT_SECONDS;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;
import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.time.temporal.WeekFields;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.exception.JsonQueryException;

/**
 * The formats of C's strftime and strptime, in English, as Java's formatter has to be told them.
 */
final class TimeFormat {
  private static final Pattern PART = Pattern.compile("(?s)%(-?)(.?)|.");
  private static final Map<String, String> SHORT_FOR =
      Map.of(
          "F", "%Y-%m-%d",
          "T", "%H:%M:%S",
          "X", "%H:%M:%S",
          "R", "%H:%M",
          "r", "%I:%M:%S %p",
          "D", "%m/%d/%y",
          "x", "%m/%d/%y",
          "c", "%a %b %e %H:%M:%S %Y",
          "h", "%b");
  private static final List<String> MONTHS =
      List.of(
          "January February March April May June July August September October November December"
              .split(" "));
  private static final List<String> DAYS =
      List.of("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" "));

  private final DateTimeFormatterBuilder builder =
      new DateTimeFormatterBuilder().parseCaseInsensitive();
  private final boolean reads;

  private TimeFormat(boolean reads) {
    this.reads = reads;
  }

  static String write(Instant time, String format) throws JsonQueryException {
    return new TimeFormat(false).formatter(format).format(time.atOffset(UTC));
  }

  /** A text without an offset keeps its time of day. One without a day is on its month's first. */
  static Instant read(String text, String format) throws JsonQueryException {
    TimeFormat reader = new TimeFormat(true);
    reader.add(format);
    if (!format.matches("(?s).*%-?[YyFDxcs].*")) {
      reader.builder.parseDefaulting(YEAR, 1900);
    }
    if (!format.matches("(?s).*%-?[js].*")) {
      reader.builder.parseDefaulting(MONTH_OF_YEAR, 1).parseDefaulting(DAY_OF_MONTH, 1);
    }
    try {
      TemporalAccessor read = reader.formatter("").parse(text);
      if (read.isSupported(INSTANT_SECONDS)) {
        return Instant.ofEpochSecond(read.getLong(INSTANT_SECONDS));
      }
      boolean hasTime = format.matches("(?s).*%-?[HIklMSTXRrcp].*");
      return OffsetDateTime.of(
              LocalDate.from(read),
              hasTime ? LocalTime.from(read) : LocalTime.MIDNIGHT,
              requireNonNullElse(read.query(TemporalQueries.offset()), UTC))
          .toInstant();
    } catch (DateTimeException e) {
      throw new JsonQueryException("\"" + text + "\" is not a time of the form " + format);
    }
  }

  private DateTimeFormatter formatter(String format) throws JsonQueryException {
    add(format);
    return builder.toFormatter(Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
  }

  private void add(String format) throws JsonQueryException {
    for (Matcher part = PART.matcher(format); part.find(); ) {
      String letter = part.group(2);
      if (letter == null) {
        builder.appendLiteral(part.group());
      } else if (SHORT_FOR.containsKey(letter)) {
        add(SHORT_FOR.get(letter));
      } else {
        // Digits that follow other digits without a gap can be told apart only by their width.
        boolean packed =
            format.startsWith("%", part.end())
                || format.substring(0, part.start()).matches("(?s).*%-?.");
        add(letter, reads ? packed : part.group(1).isEmpty());
      }
    }
  }

  private void add(String letter, boolean padded) throws JsonQueryException {
    switch (letter) {
      case "Y" -> builder.appendValue(YEAR, 4);
      case "G" -> builder.appendValue(IsoFields.WEEK_BASED_YEAR, 4);
      case "y" -> builder.appendValueReduced(YEAR, 2, 2, 1969);
      case "m" -> number(MONTH_OF_YEAR, 2, padded);
      case "d" -> number(DAY_OF_MONTH, 2, padded);
      case "j" -> number(DAY_OF_YEAR, 3, padded);
      case "H" -> number(HOUR_OF_DAY, 2, padded);
      case "I" -> number(CLOCK_HOUR_OF_AMPM, 2, padded);
      case "M" -> number(MINUTE_OF_HOUR, 2, padded);
      case "S" -> number(SECOND_OF_MINUTE, 2, padded);
      case "V" -> number(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2, padded);
      case "U" -> number(WeekFields.of(DayOfWeek.SUNDAY, 7).weekOfYear(), 2, padded);
      case "W" -> number(WeekFields.of(DayOfWeek.MONDAY, 7).weekOfYear(), 2, padded);
      case "e" -> spaced(DAY_OF_MONTH, padded);
      case "k" -> spaced(HOUR_OF_DAY, padded);
      case "l" -> spaced(CLOCK_HOUR_OF_AMPM, padded);
      case "s" -> builder.appendValue(INSTANT_SECONDS);
      case "u" -> builder.appendValue(DAY_OF_WEEK, 1);
      case "w" -> names(DAY_OF_WEEK, List.of("1", "2", "3", "4", "5", "6", "0"), 1);
      case "a" -> names(DAY_OF_WEEK, DAYS, 3);
      case "A" -> names(DAY_OF_WEEK, DAYS, Integer.MAX_VALUE);
      case "b" -> names(MONTH_OF_YEAR, MONTHS, 3);
      case "B" -> names(MONTH_OF_YEAR, MONTHS, Integer.MAX_VALUE);
      case "p" -> builder.appendText(AMPM_OF_DAY, Map.of(0L, "AM", 1L, "PM"));
      case "z" -> offset();
      case "Z" -> zone();
      case "n" -> builder.appendLiteral('\n');
      case "t" -> builder.appendLiteral('\t');
      case "%" -> builder.appendLiteral('%');
      default -> throw new JsonQueryException("a time's format has no %" + letter);
    }
  }

  private void number(TemporalField field, int width, boolean padded) {
    builder.appendValue(field, padded ? width : 1, width, SignStyle.NOT_NEGATIVE);
  }

  private void spaced(TemporalField field, boolean padded) {
    if (reads) {
      builder.optionalStart().appendLiteral(' ').optionalEnd();
    } else if (padded) {
      builder.padNext(2);
    }
    number(field, 2, false);
  }

  /** The names are given here, because the native binary has the texts of only one locale. */
  private void names(TemporalField field, List<String> names, int letters) {
    Map<Long, String> byNumber = new HashMap<>();
    for (String name : names) {
      byNumber.put(byNumber.size() + 1L, name.substring(0, Math.min(letters, name.length())));
    }
    builder.appendText(field, byNumber);
  }

  private void offset() {
    if (reads) {
      builder.parseLenient().appendOffset("+HH", "Z").parseStrict();
    } else {
      builder.appendOffset("+HHMM", "+0000");
    }
  }

  /** Other abbreviations are not read: CST, for one, names three zones. */
  private void zone() {
    if (reads) {
      builder.optionalStart().appendText(OFFSET_SECONDS, Map.of(0L, "GMT")).optionalEnd();
      builder.optionalStart().appendText(OFFSET_SECONDS, Map.of(0L, "UTC")).optionalEnd();
      builder.optionalStart().appendText(OFFSET_SECONDS, Map.of(0L, "Z")).optionalEnd();
    } else {
      builder.appendLiteral("UTC");
    }
  }
}
