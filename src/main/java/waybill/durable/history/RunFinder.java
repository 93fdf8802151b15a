package waybill.durable.history;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.RunState;

/**
 * Carries one search out. It reads along an index, so that its cost does not grow with the table.
 */
final class RunFinder {
  private static final int CANDIDATES = 200;
  private static final Pattern NUMBER = Pattern.compile("(?i)(?:run *)?#?(\\d{1,18})");

  /**
   * The margin for turning a time into an id. Ids rise with time only roughly, because the nodes'
   * clocks and commits are a little apart.
   */
  private static final Duration DISORDER = Duration.ofMinutes(2);

  private final Sql sql;
  private final RunSearch search;
  private @Nullable SortedSet<Long> held;

  RunFinder(Sql sql, RunSearch search) {
    this.sql = sql;
    this.search = search;
  }

  /** The newest matching runs below that id. */
  List<History.Run> below(long before, int most) {
    long end =
        sql.first("select id from run order by id desc limit 1", row -> row.number("id") + 1)
            .orElse(0L);
    long high =
        Math.min(
            before, search.until() == null ? end : firstAt(search.until().plus(DISORDER), end));
    long low = search.from() == null ? 0 : firstAt(search.from().minus(DISORDER), end);
    return newest(
        search.usesWords()
            ? byText(requireNonNullElse(search.text(), ""), low, high, most)
            : filtered(low, high, most),
        most);
  }

  private static List<History.Run> newest(List<History.Run> runs, int most) {
    return History.eachOnce(runs.stream())
        .sorted(Comparator.comparing(History.Run::id).reversed())
        .limit(most)
        .toList();
  }

  /**
   * Finds the runs that have the words, or whose key or number is the text. The word index and the
   * other filters are asked in turn, and each continues below the id that the other has reached, so
   * the more selective one skips most runs.
   */
  private List<History.Run> byText(String text, long low, long high, int most) {
    Set<String> words =
        SearchWords.wanted(text + " " + requireNonNullElse(search.sender(), "")).stream()
            .map(SearchWords::withoutAccents)
            .collect(Collectors.toSet());
    List<History.Run> runs = new ArrayList<>();
    for (long below = high; !words.isEmpty() && below > low && runs.size() < most; ) {
      long top =
          newest(filtered(low, below, 1), 1).stream()
              .mapToLong(run -> run.id() + 1)
              .findAny()
              .orElse(low);
      List<Long> ids = WordBlock.runsWith(sql, words, low, top, Math.max(most, CANDIDATES));
      runs.addAll(among(ids));
      below = ids.size() < Math.max(most, CANDIDATES) ? low : ids.get(ids.size() - 1);
    }
    List<Long> named =
        new ArrayList<>(
            sql.list(
                "select id from run where run_key = ?",
                row -> row.number("id"),
                text.replaceAll("^<|>$", "")));
    Matcher number = NUMBER.matcher(text);
    if (number.matches()) {
      named.add(Long.valueOf(number.group(1)));
    }
    named.removeIf(id -> id < low || id >= high || runs.stream().anyMatch(run -> run.id() == id));
    runs.addAll(among(named));
    return runs;
  }

  /**
   * Gives runs that pass all filters but the text, unsorted. They include the newest {@code most},
   * and may include more.
   */
  private List<History.Run> filtered(long low, long high, int most) {
    if (search.key() != null) {
      return select(Map.of("run_key = ?", search.key()), "id desc", low, high, most);
    } else if ("held".equals(search.state())) {
      return held(low, high, most);
    } else if (search.startedBy() != null) {
      return started(low, high, most);
    } else if (search.flow() == null && search.state() == null) {
      return select(Map.of(), "id desc", low, high, most);
    }
    List<History.Run> runs = new ArrayList<>();
    for (String flow : search.flow() == null ? RunSearch.flows(sql) : List.of(search.flow())) {
      for (String stored : search.hidden().contains(flow) ? List.<String>of() : storedStates()) {
        runs.addAll(
            select(
                Map.of("flow = ?", flow, "state = ?", stored),
                "flow desc, state desc, id desc",
                low,
                high,
                most));
      }
    }
    return runs;
  }

  /** Few runs are held, and the queue's index finds them. */
  private List<History.Run> held(long low, long high, int most) {
    if (held == null) {
      held = PendingStep.heldRuns(sql);
    }
    List<Long> ids = List.copyOf(held.subSet(Math.max(low, high) - 1, low - 1));
    int size = Math.max(most, CANDIDATES);
    List<History.Run> runs = new ArrayList<>();
    for (int at = 0; at < ids.size() && runs.size() < most; at += size) {
      runs.addAll(among(ids.subList(at, Math.min(ids.size(), at + size))));
    }
    return runs;
  }

  private List<History.Run> started(long low, long high, int most) {
    int size = Math.max(most, CANDIDATES);
    List<History.Run> runs = new ArrayList<>();
    for (long below = high; below > low && runs.size() < most; ) {
      List<Long> ids =
          sql.list(
              "select run_id from run_link where started_by = ? and run_id >= ? and run_id < ? order by started_by desc, run_id desc limit ?",
              row -> row.number("run_id"),
              search.startedBy(),
              low,
              below,
              size);
      runs.addAll(among(ids));
      below = ids.size() < size ? low : ids.get(size - 1);
    }
    return runs;
  }

  private List<History.Run> among(List<Long> ids) {
    return ids.isEmpty()
        ? List.of()
        : select(
            Map.of("id = any(?)", Sql.ids(ids.stream())), "id + 0 desc", null, null, ids.size());
  }

  /**
   * The states are in the order in which runs pass through them, so a run that moves on is not
   * missed.
   */
  private List<String> storedStates() {
    if (search.state() == null) {
      return Stream.of(RunState.values()).map(RunState::stored).toList();
    }
    return search.state().equals("pending") ? RunState.UNFINISHED : List.of(search.state());
  }

  private List<History.Run> select(
      Map<String, Object> path, String order, @Nullable Long low, @Nullable Long high, int most) {
    Map<String, @Nullable Object> conditions = new TreeMap<>();
    conditions.put("id >= ?", low);
    conditions.put("id < ?", high);
    // Appending '' keeps a column's index out of the plan, so only the conditions in path pick one.
    conditions.put("flow || '' = ?", search.flow());
    conditions.put("run_key || '' = ?", search.key());
    conditions.put(
        "not (flow || '' = any(?))",
        search.hidden().isEmpty() ? null : search.hidden().toArray(String[]::new));
    conditions.put("caller = ?", search.caller());
    conditions.put("lower(sender) = lower(?)", search.sender());
    conditions.put(
        "(select started_by from run_link where run_id = run.id) = ?", search.startedBy());
    conditions.put("created_at >= ?", search.from());
    conditions.put("created_at < ?", search.until());
    conditions.put(
        "case when ended_at is not null then state when "
            + History.HELD
            + " then 'held' else 'pending' end = ?",
        search.state());
    conditions.putAll(path);
    conditions.values().removeIf(Objects::isNull);
    List<@Nullable Object> values = new ArrayList<>(conditions.values());
    values.add(most);
    String where = " where " + String.join(" and ", conditions.keySet());
    return sql.list(
        History.SELECT + where + " order by " + order + " limit ?", History::run, values.toArray());
  }

  /** The lowest id of a run that started no earlier than then, by bisection. */
  private long firstAt(Instant time, long end) {
    long low = 0;
    long high = end;
    while (low < high) {
      long middle = low + (high - low) / 2;
      boolean earlier =
          sql.first(
                  "select created_at from run where id >= ? order by id limit 1",
                  row -> row.time("created_at").isBefore(time),
                  middle)
              .orElse(false);
      low = earlier ? middle + 1 : low;
      high = earlier ? high : middle;
    }
    return low;
  }
}
