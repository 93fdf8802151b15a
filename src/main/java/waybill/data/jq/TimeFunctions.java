package waybill.data.jq;

import static java.time.ZoneOffset.UTC;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import waybill.base.Json;
import waybill.base.Recent;

/**
 * jq's dates. A time is seconds since 1970, or a list of its parts in UTC. No function here falls
 * back on the machine's zone unless it is asked to.
 */
final class TimeFunctions {
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private static final Recent<String, DateTimeFormatter> PATTERNS =
      new Recent<>(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ROOT));

  private TimeFunctions() {}

  static void addTo(FunctionScope functions, Clock clock) {
    functions.add("now", in -> ExactArithmetic.of(BigDecimal.valueOf(clock.millis(), 3)));
    functions.add("fromdateiso8601", in -> seconds(iso(in)));
    functions.add("mktime", in -> seconds(time(FunctionScope.list(in))));
    functions.add("gmtime", in -> parts(time(in)));
    functions.add(
        "strftime",
        1,
        (in, values) -> TimeFormat.write(time(in), FunctionScope.string(values.get(0))));
    functions.add(
        "strptime",
        1,
        (in, values) ->
            parts(TimeFormat.read(FunctionScope.string(in), FunctionScope.string(values.get(0)))));
    functions.add(
        "timeIn",
        2,
        (in, values) -> {
          String zone = FunctionScope.string(values.get(0));
          return PATTERNS
              .get(FunctionScope.string(values.get(1)))
              .withZone(zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone))
              .format(in.isTextual() ? iso(in) : time(in));
        });
    functions.define(
        """
        def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
        def todate: todateiso8601;
        def fromdate: fromdateiso8601;
        """);
  }

  private static Instant iso(JsonNode text) throws JsonQueryException {
    try {
      return OffsetDateTime.parse(FunctionScope.string(text).replace(' ', 'T'), ISO).toInstant();
    } catch (DateTimeException e) {
      throw new JsonQueryException(
          text
              + " is not a time with its offset, such as 2026-03-01T08:00:00Z or"
              + " 2026-03-01T09:00:00.5+01:00");
    }
  }

  private static Instant time(JsonNode time) throws JsonQueryException {
    try {
      if (!time.isArray()) {
        return plus(Instant.EPOCH, ExactArithmetic.decimal(time));
      }
      // As in C, a part past its end carries over: the month after December is in the next year.
      LocalDateTime minute =
          LocalDateTime.of(part(time, 0), 1, 1, 0, 0)
              .plusMonths(part(time, 1))
              .plusDays(part(time, 2) - 1L)
              .plusHours(part(time, 3))
              .plusMinutes(part(time, 4));
      return plus(minute.toInstant(UTC), ExactArithmetic.decimal(time.path(5)));
    } catch (DateTimeException | ArithmeticException e) {
      throw new JsonQueryException("%s is not a time", time);
    }
  }

  private static int part(JsonNode parts, int at) throws JsonQueryException {
    return ExactArithmetic.decimal(parts.path(at)).intValueExact();
  }

  private static Instant plus(Instant time, BigDecimal seconds) {
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    return time.plusSeconds(whole.longValueExact())
        .plusNanos(seconds.subtract(whole).movePointRight(9).longValue());
  }

  private static JsonNode seconds(Instant time) {
    return withFraction(time.getEpochSecond(), time.getNano());
  }

  private static JsonNode withFraction(long seconds, int nanos) {
    return ExactArithmetic.of(BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanos, 9)));
  }

  /** Months, weekdays from Sunday and days of the year count from 0. */
  private static JsonNode parts(Instant instant) {
    OffsetDateTime time = instant.atOffset(UTC);
    return Json.of(
        List.of(
            time.getYear(),
            time.getMonthValue() - 1,
            time.getDayOfMonth(),
            time.getHour(),
            time.getMinute(),
            withFraction(time.getSecond(), time.getNano()),
            time.getDayOfWeek().getValue() % 7,
            time.getDayOfYear() - 1));
  }
}
