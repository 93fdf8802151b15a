package waybill.operate.api;

import jakarta.ws.rs.core.MultivaluedMap;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.settings.Settings;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;

/** The filter and paging parameters of a list. A wrong one is refused, never ignored. */
public record ListQuery(MultivaluedMap<String, String> parameters, ZoneId zone) {
  private static final int LARGEST_PAGE = 1000;

  /** In the API, a time without an offset is UTC. */
  public ListQuery(MultivaluedMap<String, String> parameters) {
    this(parameters, ZoneOffset.UTC);
  }

  public RunSearch search(@Nullable String caller) {
    return new RunSearch(
        text("flow").orElse(null),
        parsed(
                "state",
                "one of " + String.join(", ", History.STATES),
                s -> Settings.check(History.STATES.contains(s), s))
            .orElse(null),
        text("key").orElse(null),
        text("q").orElse(null),
        text("sender").orElse(null),
        caller,
        id("startedBy").orElse(null),
        time("from").orElse(null),
        time("until").orElse(null),
        Set.of());
  }

  public long before() {
    return id("before").orElse(Long.MAX_VALUE);
  }

  public Optional<Long> id(String name) {
    return parsed(name, "an id", Long::valueOf);
  }

  public int limit() {
    return parsed(
            "limit",
            "from 1 to " + LARGEST_PAGE,
            text -> {
              int limit = Integer.parseInt(text);
              return Settings.check(limit >= 1 && limit <= LARGEST_PAGE, limit);
            })
        .orElse(100);
  }

  /** Parses a date or a time. A space is read as +, since an offset's + arrives so if unencoded. */
  private Optional<Instant> time(String name) {
    return parsed(
        name,
        "a date, or a time such as 2026-01-31T08:00:00Z",
        text -> {
          String time = text.contains("T") ? text.replace(' ', '+') : text + "T00:00";
          return time.matches(".*T[\\d:.]+")
              ? LocalDateTime.parse(time).atZone(zone).toInstant()
              : OffsetDateTime.parse(time).toInstant();
        });
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(parameters.getFirst(name))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }

  private <T> Optional<T> parsed(String name, String expected, Function<String, T> parser) {
    try {
      return text(name).map(parser);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new HttpProblem(400, "The parameter " + name + " must be " + expected + ".");
    }
  }
}
