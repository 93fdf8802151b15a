package waybill.durable.history;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.RunCounts;
import waybill.durable.queue.RunState;

/**
 * How one flow stands.
 *
 * @param ended how many runs have ended in each state
 * @param oldest when the oldest unfinished run started
 */
public record FlowStatus(
    String flow, long pending, long held, Map<String, Long> ended, @Nullable Instant oldest) {
  /** How many of its runs are in that state. */
  long count(String state) {
    return switch (state) {
      case "pending" -> pending;
      case "held" -> held;
      default -> ended.getOrDefault(state, 0L);
    };
  }

  /** Every flow that has ever had a run. */
  public static List<FlowStatus> all(Sql sql) {
    Map<String, Long> held = new HashMap<>();
    for (String step : PendingStep.names(sql)) {
      sql.list(
              "select flow, count(distinct run_id) as n from (select run_id, (select flow from run where id = run_id) as flow"
                  + " from pending where name = ? and state = 'held') as held group by flow",
              row -> Map.entry(row.text("flow"), row.number("n")),
              step)
          .forEach(count -> held.merge(count.getKey(), count.getValue(), Long::sum));
    }
    Map<String, Map<String, Long>> totals = new TreeMap<>();
    RunCounts.totals(sql)
        .forEach(
            count ->
                totals
                    .computeIfAbsent(count.flow(), flow -> new TreeMap<>())
                    .put(count.event(), count.runs()));
    List<FlowStatus> all = new ArrayList<>();
    totals.forEach(
        (flow, ended) -> {
          long unfinished =
              requireNonNullElse(ended.remove(RunCounts.STARTED), 0L)
                  - ended.values().stream().mapToLong(n -> n).sum();
          long waitingForPerson = held.getOrDefault(flow, 0L);
          all.add(
              new FlowStatus(
                  flow,
                  Math.max(0, unfinished - waitingForPerson),
                  waitingForPerson,
                  ended,
                  oldest(sql, flow)));
        });
    return all;
  }

  private static @Nullable Instant oldest(Sql sql, String flow) {
    return RunState.UNFINISHED.stream()
        .flatMap(
            state ->
                sql
                    .first(
                        "select created_at from run where flow = ? and state = ? order by flow, state, id limit 1",
                        row -> row.time("created_at"),
                        flow,
                        state)
                    .stream())
        .min(Comparator.naturalOrder())
        .orElse(null);
  }
}
