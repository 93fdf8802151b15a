package waybill.durable.dispatch;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The five time fields of a line in a Unix crontab. It knows only the wall clock, and no zone. */
final class Crontab {
  private static final Field MINUTE = new Field("minute", 0, 59, "");
  private static final Field HOUR = new Field("hour", 0, 23, "");
  private static final Field DAY = new Field("day", 1, 31, "");
  private static final Field MONTH =
      new Field("month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC");
  private static final Field WEEKDAY = new Field("weekday", 0, 7, "SUN MON TUE WED THU FRI SAT");

  /** The calendar repeats after that many years, so a day that has not come by then never will. */
  private static final int CALENDAR_CYCLE = 400;

  private final String text;
  private final BitSet minutes;
  private final BitSet hours;
  private final BitSet days;
  private final BitSet months;
  private final BitSet weekdays;

  /** Whether it is enough that the day or the weekday fits. Cron decides by the first character. */
  private final boolean eitherDay;

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  Crontab(String written) {
    text = spelledOut(written.strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT));
    String[] fields = text.split(" ", -1);
    if (fields.length != 5) {
      throw new IllegalArgumentException("it does not have five fields");
    }
    minutes = MINUTE.parse(fields[0]);
    hours = HOUR.parse(fields[1]);
    days = DAY.parse(fields[2]);
    months = MONTH.parse(fields[3]);
    weekdays = WEEKDAY.parse(fields[4]);
    weekdays.set(7, weekdays.get(0) || weekdays.get(7));
    eitherDay = !fields[2].startsWith("*") && !fields[4].startsWith("*");
  }

  private static String spelledOut(String text) {
    return switch (text) {
      case "@YEARLY", "@ANNUALLY" -> "0 0 1 1 *";
      case "@MONTHLY" -> "0 0 1 * *";
      case "@WEEKLY" -> "0 0 * * 0";
      case "@DAILY", "@MIDNIGHT" -> "0 0 * * *";
      case "@HOURLY" -> "0 * * * *";
      case "@REBOOT" ->
          throw new IllegalArgumentException(
              "@reboot names no time, and each restart of each node would start a run. Use every");
      default -> text;
    };
  }

  boolean hasEveryHour() {
    return hours.cardinality() == 24;
  }

  /** The first minute after that time which fits, if one ever does. */
  Optional<LocalDateTime> after(LocalDateTime wall) {
    LocalDateTime from = wall.truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    LocalTime earliest = from.toLocalTime();
    for (LocalDate day = from.toLocalDate();
        day.getYear() <= from.getYear() + CALENDAR_CYCLE;
        day = day.plusDays(1)) {
      Optional<LocalTime> time = fits(day) ? timeFrom(earliest) : Optional.empty();
      if (time.isPresent()) {
        return time.map(day::atTime);
      }
      earliest = LocalTime.MIDNIGHT;
    }
    return Optional.empty();
  }

  private boolean fits(LocalDate date) {
    boolean day = days.get(date.getDayOfMonth());
    boolean weekday = weekdays.get(date.getDayOfWeek().getValue());
    return months.get(date.getMonthValue()) && (eitherDay ? day || weekday : day && weekday);
  }

  private Optional<LocalTime> timeFrom(LocalTime earliest) {
    int minute = minutes.nextSetBit(earliest.getMinute());
    if (hours.get(earliest.getHour()) && minute >= 0) {
      return Optional.of(earliest.withMinute(minute));
    }
    int hour = hours.nextSetBit(earliest.getHour() + 1);
    return hour < 0 ? Optional.empty() : Optional.of(LocalTime.of(hour, minutes.nextSetBit(0)));
  }

  @Override
  public String toString() {
    return text;
  }

  /**
   * What one field may hold.
   *
   * @param names those of its values from the lowest on, with spaces between them
   */
  private record Field(String name, int lowest, int highest, String names) {
    private static final Pattern RANGE =
        Pattern.compile("(?:\\*|(?<from>\\w+)(?:-(?<to>\\w+))?)(?:/(?<step>\\d{1,9}))?");

    BitSet parse(String list) {
      BitSet values = new BitSet();
      for (String range : list.split(",", -1)) {
        add(range, values);
      }
      return values;
    }

    private void add(String range, BitSet values) {
      Matcher parts = RANGE.matcher(range);
      require(parts.matches(), range, "is not a value, a range or *");
      boolean all = parts.group("from") == null;
      boolean stepped = parts.group("step") != null;
      int from = all ? lowest : value(parts.group("from"));
      int to =
          parts.group("to") != null ? value(parts.group("to")) : all || stepped ? highest : from;
      if (equals(WEEKDAY) && to == 0 && from > 0) {
        to = 7; // as in FRI-SUN
      }
      int step = stepped ? Integer.parseInt(parts.group("step")) : 1;
      int size = highest - lowest + 1;
      require(from <= to, range, "runs backwards. Write it as two ranges with a comma");
      require(step >= 1 && step <= size, range, "needs a step from 1 to " + size);
      for (int value = from; value <= to; value += step) {
        values.set(value);
      }
    }

    private int value(String word) {
      int value =
          word.matches("\\d{1,9}")
              ? Integer.parseInt(word)
              : lowest + List.of(names.split(" ")).indexOf(word);
      require(
          value >= lowest && value <= highest, word, "is not from " + lowest + " to " + highest);
      return value;
    }

    private void require(boolean holds, String part, String fault) {
      if (!holds) {
        throw new IllegalArgumentException("the " + name + " '" + part + "' " + fault);
      }
    }
  }
}
