package waybill.durable.history;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/**
 * Which runs to list. A null matches all.
 *
 * @param text words that a run must all have, or its key, or its number
 * @param hidden flows whose runs are left out
 */
public record RunSearch(
    @Nullable String flow,
    @Nullable String state,
    @Nullable String key,
    @Nullable String text,
    @Nullable String sender,
    @Nullable String caller,
    @Nullable Long startedBy,
    @Nullable Instant from,
    @Nullable Instant until,
    Set<String> hidden) {

  /**
   * Matching runs, newest first.
   *
   * @param next the id to go on below, or 0 at the end
   */
  public record Page(List<History.Run> runs, long next) {}

  /** The runs of one flow or of all, in one state or in any. */
  public static RunSearch of(@Nullable String flow, @Nullable String state) {
    return new RunSearch(flow, state, null, null, null, null, null, null, null, Set.of());
  }

  public RunSearch hiding(Set<String> flows) {
    return new RunSearch(flow, state, key, text, sender, caller, startedBy, from, until, flows);
  }

  /** Whether it needs the word index, which also has the senders. */
  public boolean usesWords() {
    return text != null || sender != null;
  }

  /** The newest matching runs below that id. */
  public Page page(Sql sql, long before, int most) {
    List<History.Run> runs = new RunFinder(sql, this).below(before, most + 1);
    return runs.size() > most
        ? new Page(runs.subList(0, most), runs.get(most - 1).id())
        : new Page(runs, 0);
  }

  /**
   * Gives the number of matching runs, if the search is only by flow and state, which are counted.
   */
  public Optional<Long> total(Sql sql) {
    if (Stream.of(key, text, sender, caller, startedBy, from, until).anyMatch(Objects::nonNull)) {
      return Optional.empty();
    }
    return Optional.of(
        FlowStatus.all(sql).stream()
            .filter(
                each -> (flow == null || flow.equals(each.flow())) && !hidden.contains(each.flow()))
            .mapToLong(
                each ->
                    (state == null ? History.STATES : List.of(state))
                        .stream().mapToLong(each::count).sum())
            .sum());
  }

  public static List<String> flows(Sql sql) {
    return sql.list("select distinct flow from tally order by flow", row -> row.text("flow"));
  }
}
