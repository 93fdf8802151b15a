package waybill.durable.pacing;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.base.settings.Settings;

/** At most so many calls in any window of that length. */
record RateLimit(int calls, Duration window) {
  private static final Pattern FORM = Pattern.compile("([1-9]\\d{0,5}) ?/ ?(\\d*) ?([a-zA-Z]+)");

  static Optional<RateLimit> from(Settings group) {
    return group.parsed("rate-limit", "calls per time, such as 20/1m", RateLimit::parse);
  }

  static RateLimit parse(String text) {
    Matcher parts = FORM.matcher(text);
    Settings.check(parts.matches(), text);
    String amount = parts.group(2).isEmpty() ? "1" : parts.group(2);
    return new RateLimit(
        Integer.parseInt(parts.group(1)), Settings.durationOf(amount + parts.group(3)));
  }
}
