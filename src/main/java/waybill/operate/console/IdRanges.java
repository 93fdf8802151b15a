package waybill.operate.console;

import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import waybill.base.HttpProblem;
import waybill.base.Plural;
import waybill.base.settings.Settings;

/** Writes and reads many ids as one field of a form, such as "1-230,235". */
final class IdRanges {
  /** The most ids that one action takes. Even without ranges, so many fit in a form. */
  static final int MOST = 100_000;

  private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

  private IdRanges() {}

  static String text(Collection<Long> ids) {
    Set<Long> all = new TreeSet<>(ids);
    StringBuilder text = new StringBuilder();
    for (long id : all) {
      if (!all.contains(id - 1)) {
        text.append(text.isEmpty() ? "" : ",").append(id);
      } else if (!all.contains(id + 1)) {
        text.append('-').append(id);
      }
    }
    return text.toString();
  }

  /** The ids in all the fields, in rising order. */
  static List<Long> parse(List<String> fields) {
    Set<Long> ids = new TreeSet<>();
    for (String part : Settings.listOf(String.join(",", fields))) {
      Matcher range = RANGE.matcher(part);
      if (!range.matches()) {
        throw new HttpProblem(400, "The list of ids is damaged. Nothing was changed.");
      }
      LongStream.rangeClosed(
              Long.parseLong(range.group(1)),
              Long.parseLong(requireNonNullElse(range.group(2), range.group(1))))
          .limit(MOST + 1)
          .forEach(ids::add);
      if (ids.size() > MOST) {
        throw new HttpProblem(
            413, "One action takes " + Plural.of(MOST, "id") + ". Nothing was changed.");
      }
    }
    return List.copyOf(ids);
  }
}
