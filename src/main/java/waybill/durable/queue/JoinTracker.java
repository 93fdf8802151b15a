package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.durable.db.Sql;

/**
 * Updates the joins that wait for a group of finished steps. A join is a step that waits for its
 * branches, and a branch is one hand-off with all steps that follow from it. Each unfinished step
 * of a branch has a row in the table {@code branch}, so a join is due when it has no such rows
 * left. The caller holds the runs' locks.
 */
public final class JoinTracker {
  /** The most bytes that the results of one join's branches may have together. */
  public static final int LARGEST = 8 << 20;

  /** Identifies a branch by its join's step id and its position among the hand-offs. */
  record Branch(long join, int ordinal) {}

  private final Sql sql;
  private final Map<Branch, Payload> results = new LinkedHashMap<>();
  private final Set<Long> touched = new TreeSet<>();

  JoinTracker(Sql sql) {
    this.sql = sql;
  }

  /** Queues the query for the branch that each claimed step belongs to, if any, by step id. */
  static Supplier<Map<Long, Branch>> branchesSoon(Sql sql, List<Claim> claims) {
    Supplier<List<Map.Entry<Long, Branch>>> rows =
        sql.soon(
            "select * from branch where step_id = any(?)",
            row ->
                Map.entry(
                    row.number("step_id"),
                    new Branch(row.number("join_step"), row.count("ordinal"))),
            Sql.ids(claims.stream().map(Claim::stepId)));
    return () ->
        rows.get().stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * Replaces a finished step in its branch with its hand-offs, whose step ids are {@code ids}. If
   * one hand-off is a join, only the join enters that branch, and the other hand-offs become the
   * join's branches.
   */
  void stepDone(long step, @Nullable Branch own, AttemptOutcome.Done done, List<Long> ids) {
    OptionalInt join =
        IntStream.range(0, ids.size()).filter(at -> done.handOffs().get(at).isJoin()).findAny();
    for (int at = 0; at < ids.size(); at++) {
      Branch branch =
          join.isEmpty() || join.getAsInt() == at ? own : new Branch(ids.get(join.getAsInt()), at);
      if (branch != null) {
        sql.later(
            ids.get(at),
            "insert into branch values (?, ?, ?)",
            ids.get(at),
            branch.join(),
            branch.ordinal());
      }
    }
    if (join.isPresent() && ids.size() == 1) {
      touched.add(ids.get(0));
    }
    if (own != null) {
      sql.later(step, "delete from branch where step_id = ?", step);
      if (ids.isEmpty()) {
        results.put(own, done.body());
        touched.add(own.join());
      }
    }
  }

  /** Stores the results of the branches that have ended, and wakes each join that has none left. */
  void release(WakeUps wakeUps) {
    if (touched.isEmpty()) {
      return;
    }
    results
        .keySet()
        .forEach(
            branch ->
                sql.later(
                    branch.join(),
                    "delete from branch_result where join_step = ? and ordinal = ?",
                    branch.join(),
                    branch.ordinal()));
    results.forEach(this::store);
    for (long join :
        sql.list(
            "select step_id from pending where step_id = any(?) and not exists (select 1 from branch where join_step = pending.step_id)",
            row -> row.number("step_id"),
            Sql.ids(touched.stream()))) {
      StepStore.fill(sql, join, resultsOf(join));
      sql.later(join, "delete from branch_result where join_step = ?", join);
      wakeUps.wake(sql, WakeUpKind.BRANCHES.signal(join), List.of(join));
    }
  }

  private void store(Branch branch, Payload result) {
    String json = Json.text(asJson(result));
    int size = result.form() == Payload.Form.OVERSIZED ? LARGEST + 1 : json.getBytes(UTF_8).length;
    sql.later(
        branch.join(),
        "insert into branch_result values (?, ?, ?, ?)",
        branch.join(),
        branch.ordinal(),
        size,
        json);
  }

  /** A text stays one if it is marked so, or if only a JSON type could make it a number or null. */
  private static JsonNode asJson(Payload result) {
    JsonNode json = result.asJson();
    String type = requireNonNullElse(result.contentType(), "");
    boolean onlyLooksLikeJson =
        result.form() == Payload.Form.BYTES
            && result.body().length > 0
            && !json.isContainerNode()
            && !json.isBinary()
            && !BodyText.namesJson(type);
    return onlyLooksLikeJson || type.endsWith(BodyText.LITERAL)
        ? Json.of(new String(result.body(), UTF_8))
        : json;
  }

  private Payload resultsOf(long join) {
    if (sql.exists(
        "select 1 from branch_result where join_step = ? having sum(body_size) > ?",
        join,
        LARGEST)) {
      return Payload.OVERSIZED;
    }
    List<String> bodies =
        sql.list(
            "select body from branch_result where join_step = ? order by ordinal",
            row -> row.text("body"),
            join);
    return Payload.json("[" + String.join(",", bodies) + "]");
  }
}
