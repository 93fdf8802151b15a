package waybill.durable.dispatch;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.OneDatabase;

@OneDatabase
class CronScheduleTest {
  /**
   * In Berlin the clocks go from 02:00 to 03:00 on 28 March 2027, and from 03:00 to 02:00 on 31
   * October.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0 6 * * mon-fri | 2027-01-08T05:00 | 2027-01-11T05:00 2027-01-12T05:00
      0 6 * * 7       | 2027-01-08T05:00 | 2027-01-10T05:00 2027-01-17T05:00
      0 6 13 * FRI    | 2027-01-08T05:00 | 2027-01-13T05:00 2027-01-15T05:00
      0 6 * * SUN-THU | 2027-01-07T05:00 | 2027-01-10T05:00 2027-01-11T05:00
      0 6 * * Sat-Sun | 2027-01-08T05:00 | 2027-01-09T05:00 2027-01-10T05:00 2027-01-16T05:00
      0 6 */2 * MON   | 2027-01-01T00:00 | 2027-01-11T05:00 2027-01-25T05:00
      0 6 1-31/2 * 1  | 2027-01-02T00:00 | 2027-01-03T05:00 2027-01-04T05:00
      0 6 1 * */7     | 2027-01-02T00:00 | 2027-08-01T04:00
      0 0 29 2 */7    | 2088-03-01T00:00 | 2128-02-28T23:00
      10/25 6 * * *   | 2027-01-08T05:00 | 2027-01-08T05:10 2027-01-08T05:35 2027-01-09T05:10
      @yearly         | 2027-01-08T05:00 | 2027-12-31T23:00
      @annually       | 2027-01-08T05:00 | 2027-12-31T23:00
      @monthly        | 2027-01-08T05:00 | 2027-01-31T23:00
      @weekly         | 2027-01-08T05:00 | 2027-01-09T23:00 2027-01-16T23:00
      @daily          | 2027-01-08T05:00 | 2027-01-08T23:00 2027-01-09T23:00
      @midnight       | 2027-01-08T05:00 | 2027-01-08T23:00
      @hourly         | 2027-10-30T23:10 | 2027-10-31T00:00 2027-10-31T01:00 2027-10-31T02:00
      0 0 29 2 *      | 2027-01-01T00:00 | 2028-02-28T23:00 2032-02-28T23:00
      30 2 * * *      | 2027-03-27T01:30 | 2027-03-28T01:00 2027-03-29T00:30
      15,45 2,3 * * * | 2027-03-27T12:00 | 2027-03-28T01:00 2027-03-28T01:15 2027-03-28T01:45 2027-03-29T00:15
      30 2 * * *      | 2027-10-30T00:30 | 2027-10-31T00:30 2027-11-01T01:30
      30 2 * * *      | 2027-10-31T01:10 | 2027-11-01T01:30
      */30 * * * *    | 2027-10-31T00:10 | 2027-10-31T00:30 2027-10-31T01:00 2027-10-31T01:30 2027-10-31T02:00
      */30 * * * *    | 2027-03-28T00:10 | 2027-03-28T00:30 2027-03-28T01:00 2027-03-28T01:30
      0 * 1 12 *      | 2027-01-01T00:00 | 2027-11-30T23:00 2027-12-01T00:00
      """)
  void ticksInUtc(String cron, String from, String ticks) {
    Schedule schedule = new CronSchedule(cron, "Europe/Berlin");
    List<Instant> expected =
        Stream.of(ticks.split(" ")).map(time -> Instant.parse(time + ":00Z")).toList();

    assertThat(
            Stream.iterate(Instant.parse(from + ":00Z"), tick -> schedule.next(tick, tick))
                .skip(1)
                .limit(expected.size()))
        .containsExactlyElementsOf(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      @reboot         | each restart of each node would start a run
      @often          | a word such as @daily
      0 0 6 * * *     | five fields
      60 * * * *      | the minute '60' is not from 0 to 59
      0 6 0 * *       | the day '0' is not from 1 to 31
      0 6 * MON *     | the month 'MON' is not
      0 6 * * 8       | the weekday '8' is not
      0 6 * * FRI-MON | runs backwards
      */0 * * * *     | needs a step from 1 to 60
      */90 * * * *    | needs a step from 1 to 60
      1,,2 * * * *    | is not a value
      0 6 ? * MON     | is not a value
      0 6 30 2 *      | never comes
      0 6 31 4 */2    | never comes
      """)
  void whatCannotTickAsWrittenIsRefused(String cron, String reason) {
    assertThatThrownBy(() -> new CronSchedule(cron, "UTC")).hasMessageContaining(reason);
  }

  @Test
  void randomLinesTickWhenAPlainModelOfCronDoes() {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      Drawn minute = Drawn.of(random, 0, 59);
      Drawn hour = Drawn.of(random, 0, 23);
      Drawn day = Drawn.of(random, 1, 28);
      Drawn month =
          Drawn.of(random, 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec".split(" "));
      Drawn weekday = Drawn.of(random, 0, 7, "sun mon tue wed thu fri sat".split(" "));
      String line =
          Stream.of(minute, hour, day, month, weekday).map(Drawn::text).collect(joining(" "));
      LocalDateTime from =
          LocalDate.of(2027, 1, 1).atStartOfDay().plusSeconds(random.nextInt(1 << 26));

      LocalDateTime tick = from.withSecond(0).plusMinutes(1);
      while (true) {
        int sinceSunday = tick.getDayOfWeek().getValue() % 7;
        boolean byDay = day.has(tick.getDayOfMonth());
        boolean byWeekday = weekday.has(sinceSunday) || (sinceSunday == 0 && weekday.has(7));
        boolean star = day.text().startsWith("*") || weekday.text().startsWith("*");
        if (!month.has(tick.getMonthValue()) || !(star ? byDay && byWeekday : byDay || byWeekday)) {
          tick = tick.toLocalDate().plusDays(1).atStartOfDay();
        } else if (!minute.has(tick.getMinute()) || !hour.has(tick.getHour())) {
          tick = tick.plusMinutes(1);
        } else {
          break;
        }
      }

      assertThat(new CronSchedule(line, "UTC").first(from.toInstant(ZoneOffset.UTC)))
          .as("seed %d: %s after %s", seed, line, from)
          .isEqualTo(tick.toInstant(ZoneOffset.UTC));
    }
  }

  /** A field whose values are drawn first and written down then, so the model parses nothing. */
  private record Drawn(String text, Set<Integer> values) {
    static Drawn of(Random random, int lowest, int highest, String... names) {
      List<String> ranges = new ArrayList<>();
      Set<Integer> values = new HashSet<>();
      do {
        boolean star = random.nextInt(3) == 0;
        int from = star ? lowest : random.nextInt(lowest, highest + 1);
        int to = star ? 59 : random.nextBoolean() ? from : random.nextInt(from, highest + 1);
        int step = from == to || random.nextBoolean() ? 1 : random.nextInt(2, 8);
        String range = word(random, from, lowest, names);
        range += from == to ? "" : "-" + word(random, to, lowest, names);
        ranges.add((star ? "*" : range) + (step == 1 ? "" : "/" + step));
        for (int value = from; value <= to; value += step) {
          values.add(value);
        }
      } while (random.nextInt(3) == 0);
      return new Drawn(String.join(",", ranges), values);
    }

    private static String word(Random random, int value, int lowest, String... names) {
      if (value - lowest >= names.length || random.nextBoolean()) {
        return String.valueOf(value);
      }
      String name = names[value - lowest];
      return random.nextBoolean() ? name : name.toUpperCase(Locale.ROOT);
    }

    boolean has(int value) {
      return values.contains(value);
    }
  }
}
