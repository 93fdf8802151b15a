package waybill.durable.queue;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.db.Columns;
import waybill.durable.db.Row;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * What a person should hear of. A problem is written with the outcome that caused it, so no failure
 * goes untold and no alert is rolled back.
 */
public final class ProblemStore {
  /** A standing problem is news once, even if its wording changes from attempt to attempt. */
  private static final SetWrite<Raised> RAISE =
      new Columns<Raised>("problem")
          .text("topic", Raised::topic)
          .asKey()
          .number("run_id", Raised::runId)
          .text("label", Raised::label)
          .text("cause", Raised::cause)
          .flag("standing", Raised::standing)
          .flag("told", any -> false)
          .upsert(
              "cause = excluded.cause, told = problem.told and problem.standing and excluded.standing, standing = excluded.standing");

  private final FlowTraits flows;

  /** One line of an alert. A standing problem lasts until it is cleared; others are told once. */
  public record Problem(
      String label, String cause, long runId, @Nullable String title, @Nullable String sender) {}

  /** How many problems have one cause. */
  public record CauseCount(String cause, int count) {}

  ProblemStore(FlowTraits flows) {
    this.flows = flows;
  }

  /** A problem of a run, under the topic of its step or its cause. */
  record Raised(
      String topic, long runId, String flow, String label, String cause, boolean standing) {
    static Raised ofStep(
        long stepId, long runId, String flow, String label, String cause, boolean standing) {
      return new Raised("step:" + stepId, runId, flow, label, cause, standing);
    }
  }

  /** A flow that reports problems has none of its own, unless one of its steps is held. */
  void raise(Sql sql, List<Raised> problems) {
    sql.writeAll(
        RAISE,
        problems.stream()
            .filter(
                each ->
                    (each.topic.startsWith("step:") && !each.standing)
                        || !flows.has(each.flow, FlowTraits.Trait.REPORTS))
            .toList());
  }

  /** Raises the problem of a step that is held. */
  void raiseHold(Sql sql, long runId, long stepId, String cause) {
    raiseFor(sql, "step:" + stepId, runId, cause);
  }

  /** Raises a problem that is told once. A run may have one for each cause. */
  public void raiseForRun(Sql sql, long runId, String cause) {
    raiseFor(sql, "run:" + runId + ":" + Digest.of(cause), runId, cause);
  }

  private void raiseFor(Sql sql, String topic, long runId, String cause) {
    raise(
        sql,
        sql.list(
            "select flow, label from run where id = ?",
            row -> new Raised(topic, runId, row.text("flow"), row.text("label"), cause, false),
            runId));
  }

  /**
   * Raises a problem that belongs to no run and is told once. Does nothing while one with that
   * label is stored, so the alert that reports it cannot raise it again.
   */
  public void raiseOnce(Sql sql, String label, String cause) {
    String topic = "once|" + label;
    if (!sql.exists("select 1 from problem where topic = ?", topic)) {
      sql.update(
          "insert into problem (topic, label, cause, standing, told) values (?, ?, ?, false, false)",
          topic,
          label,
          cause);
    }
  }

  void clearOfSteps(Sql sql, List<Long> stepIds) {
    clear(sql, "delete from problem where topic = any(?)", stepIds);
  }

  /** Clears the problems of the run's steps. Those that a route raised with run:alert stay. */
  void clearSteps(Sql sql, long runId) {
    sql.update("delete from problem where run_id = ? and topic like 'step:%'", runId);
  }

  void clearHolds(Sql sql, List<Long> stepIds) {
    clear(sql, "delete from problem where topic = any(?) and not standing", stepIds);
  }

  private static void clear(Sql sql, String statement, List<Long> stepIds) {
    if (!stepIds.isEmpty()) {
      sql.later(
          statement, (Object) stepIds.stream().map(id -> "step:" + id).toArray(String[]::new));
    }
  }

  /**
   * Called when an alert's run ends. If one of its steps succeeded, deletes the one-off problems
   * that it told. Otherwise marks its problems as untold, for the next alert.
   */
  public void alertEnded(Sql sql, long alertRun) {
    sql.update(
        sql.exists("select 1 from attempt where run_id = ? and outcome = 'done'", alertRun)
            ? "delete from problem where told = true and alert_run = ? and not standing"
            : "update problem set told = false where told = true and alert_run = ?",
        alertRun);
  }

  /**
   * Makes these the standing problems of one kind, such as a mailbox's.
   *
   * @param causes by label
   */
  public void replace(Sql sql, String kind, Map<String, String> causes) {
    Map<String, String> before = standing(sql, kind);
    for (String label : before.keySet()) {
      if (!causes.containsKey(label)) {
        sql.update("delete from problem where topic = ?", kind + "|" + label);
      }
    }
    causes.forEach(
        (label, cause) -> {
          String topic = kind + "|" + label;
          if (before.containsKey(label)) {
            sql.update("update problem set cause = ? where topic = ?", cause, topic);
          } else {
            sql.update(
                "insert into problem (topic, run_id, label, cause, standing, told) values (?, null, ?, ?, true, false)",
                topic,
                label,
                cause);
          }
        });
  }

  /**
   * Raises a standing problem that belongs to no run. It expires at {@code until} unless a node
   * raises it again, but never before an alert has told it.
   */
  public void raiseUntil(Sql sql, String label, String cause, Instant until) {
    String topic = "until|" + label;
    if (sql.update(
            "update problem set cause = ?, over_at = greatest(over_at, ?) where topic = ?",
            cause,
            until,
            topic)
        == 0) {
      sql.update(
          "insert into problem (topic, label, cause, standing, told, over_at) values (?, ?, ?, true, false, ?)",
          topic,
          label,
          cause,
          until);
    }
  }

  public boolean anyOver(Sql sql, Instant now) {
    return sql.exists("select 1 from problem where run_id is null and told and over_at < ?", now);
  }

  public void clearOver(Sql sql, Instant now) {
    sql.update("delete from problem where run_id is null and told and over_at < ?", now);
  }

  /** The causes of one kind's standing problems, by label. */
  public Map<String, String> standing(Sql sql, String kind) {
    return sql
        .list(
            "select topic, label, cause from problem where run_id is null",
            row -> List.of(row.text("topic"), row.text("label"), row.text("cause")))
        .stream()
        .filter(problem -> problem.get(0).startsWith(kind + "|"))
        .collect(Collectors.toMap(problem -> problem.get(1), problem -> problem.get(2)));
  }

  /** The kinds that have standing problems. */
  public List<String> kinds(Sql sql) {
    return sql
        .list(
            "select topic from problem where run_id is null",
            row -> row.text("topic").replaceFirst("(?s)\\|.*", ""))
        .stream()
        .distinct()
        .toList();
  }

  public boolean anyUntold(Sql sql) {
    return sql.exists("select 1 from problem where told = false limit 1");
  }

  /** Whether a problem that was told still stands. */
  public boolean anyTold(Sql sql) {
    return sql.exists("select 1 from problem where told = true and standing limit 1");
  }

  /**
   * Marks the untold problems as told by this alert. Standing problems and those of steps are all
   * marked, since the console shows them too. Other problems show only in an alert, so those beyond
   * {@code mostCauses} causes are left for the next alert.
   */
  public void markTold(Sql sql, long alertRun, int mostCauses) {
    String told = "update problem set told = true, alert_run = ? where told = false and ";
    sql.update(told + "(standing or topic like 'step:%')", alertRun);
    List<String> causes =
        sql.list(
            "select cause from problem where told = false group by cause order by "
                + fairly("cause")
                + ", cause limit ?",
            row -> row.text("cause"),
            mostCauses);
    sql.update(told + "cause = any(?)", alertRun, causes.toArray(String[]::new));
  }

  /**
   * Gives an SQL sort key that takes one cause of each kind in turn, where a kind is a cause's
   * first 12 characters. Causes that differ only in a name or a number mostly start alike, and a
   * flood of them must not hide another kind.
   */
  private static String fairly(String within) {
    return "row_number() over (partition by left(cause, 12) order by " + within + ")";
  }

  /** The problems of one part of an alert: those that stand, or the one-offs that it tells. */
  public record Section(boolean standing, long alertRun) {
    /**
     * Gives the section's causes with their counts. Causes that the console does not show come
     * first. Within each kind of cause, new ones come first, and then the most common.
     */
    public List<CauseCount> causes(Sql sql, int most) {
      String rank =
          "min(case when alert_run = " + alertRun + " then 0 else 1 end), count(*) desc, cause";
      return sql.list(
          "select cause, count(*) as n"
              + rows()
              + " group by cause order by min(case when topic like 'step:%' then 1 else 0 end), "
              + fairly(rank)
              + ", "
              + rank
              + " limit ?",
          row -> new CauseCount(row.text("cause"), row.count("n")),
          most);
    }

    /** Counts the section's problems. The count of one-offs includes all that are still untold. */
    public int count(Sql sql) {
      return sql.count("select count(*) as n" + rows() + (standing ? "" : " or told = false"));
    }

    /** Some problems of each of these causes, the new ones first. */
    public List<Problem> examples(Sql sql, List<CauseCount> causes, int mostOfEach, int most) {
      return sql.list(
          "select ranked.*, "
              + RunDescription.TITLE.of("ranked.run_id")
              + " as title, (select sender from run where id = ranked.run_id) as sender"
              + " from (select problem.*, row_number() over (partition by cause order by case when alert_run = ? then 0 else 1 end, run_id, topic) as place"
              + rows()
              + " and cause = any(?)) as ranked where place <= ? order by place, cause limit ?",
          ProblemStore::problem,
          alertRun,
          causes.stream().map(CauseCount::cause).toArray(String[]::new),
          mostOfEach,
          most);
    }

    private String rows() {
      return " from problem where "
          + (standing ? "standing" : "told = true and not standing and alert_run = " + alertRun);
    }
  }

  private static Problem problem(Row row) {
    return new Problem(
        row.text("label"),
        row.text("cause"),
        row.number("run_id"),
        row.textOrNull("title"),
        row.textOrNull("sender"));
  }
}
