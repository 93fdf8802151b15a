package waybill.durable.queue;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * Updates the joins that wait for a group of finished steps. A join is a step that waits for its
 * branches, and a branch is one hand-off with all steps that follow from it. Each unfinished step
 * of a branch has a row in the table {@code branch}, so a join is due when it has no such rows
 * left. The caller holds the runs' locks.
 */
final class JoinTracker {

  /** Identifies a branch by its join's step id and its position among the hand-offs. */
  record Branch(long join, int ordinal) {}

  private static final SetWrite<Map.Entry<Long, Branch>> MEMBERS =
      new Columns<Map.Entry<Long, Branch>>("branch")
          .number("step_id", Map.Entry::getKey)
          .number("join_step", each -> each.getValue().join)
          .count("ordinal", each -> each.getValue().ordinal)
          .insert();

  private final Sql sql;
  private final List<Map.Entry<Long, Branch>> entered = new ArrayList<>();
  private final List<Long> left = new ArrayList<>();
  private final Map<Branch, Payload> results = new LinkedHashMap<>();
  private final Set<Long> touched = new TreeSet<>();

  JoinTracker(Sql sql) {
    this.sql = sql;
  }

  /** Queues the query for the branch that each claimed step belongs to, if any, by step id. */
  static Supplier<Map<Long, Branch>> branchesSoon(Sql sql, List<Claim> claims) {
    return sql.soonBy(
        "step_id",
        "select * from branch where step_id = any(?)",
        row -> new Branch(row.number("join_step"), row.count("ordinal")),
        Sql.ids(claims.stream().map(Claim::stepId)));
  }

  /**
   * Replaces a finished step in its branch with its hand-offs, whose step ids are {@code ids}. If
   * one hand-off is a join, only the join enters that branch, and the other hand-offs become the
   * join's branches.
   */
  void stepDone(long step, @Nullable Branch own, AttemptOutcome.Done done, List<Long> ids) {
    if (own == null && done.handOffs().stream().noneMatch(NewStep::isJoin)) {
      return;
    }
    OptionalInt join =
        IntStream.range(0, ids.size()).filter(at -> done.handOffs().get(at).isJoin()).findAny();
    for (int at = 0; at < ids.size(); at++) {
      Branch branch =
          join.isEmpty() || join.getAsInt() == at ? own : new Branch(ids.get(join.getAsInt()), at);
      if (branch != null) {
        entered.add(Map.entry(ids.get(at), branch));
      }
    }
    if (join.isPresent() && ids.size() == 1) {
      touched.add(ids.get(0));
    }
    if (own != null) {
      left.add(step);
      if (ids.isEmpty()) {
        results.put(own, done.body());
        touched.add(own.join());
      }
    }
  }

  /** Stores the results of the branches that have ended, and wakes each join that has none left. */
  void release(WakeUps wakeUps) {
    sql.writeAll(MEMBERS, entered);
    sql.laterFor(left, "delete from branch where step_id = any(?)");
    if (touched.isEmpty()) {
      return;
    }
    Map<Long, Map<Integer, Payload>> byJoin = new TreeMap<>();
    results.forEach(
        (branch, body) ->
            byJoin.computeIfAbsent(branch.join, any -> new TreeMap<>()).put(branch.ordinal, body));
    JoinResults.add(sql, byJoin);
    for (long join :
        sql.list(
            "select step_id from pending where step_id = any(?) and not exists (select 1 from branch where join_step = pending.step_id)",
            row -> row.number("step_id"),
            Sql.ids(touched.stream()))) {
      StepStore.fill(sql, join, JoinResults.take(sql, join));
      wakeUps.wake(sql, WakeUpKind.BRANCHES.signal(join), List.of(join));
    }
  }
}
