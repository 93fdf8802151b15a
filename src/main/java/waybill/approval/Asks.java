package waybill.approval;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.db.Sql;
import waybill.queue.Claim;
import waybill.queue.FlowTraits;
import waybill.queue.Store;
import waybill.support.Tokens;

/**
 * Questions to people. Each changes state once, by a conditional update, so the first change wins.
 */
public record Asks(Store store) {
  /**
   * A run that is cancelled or fails may leave its question open, but nobody can decide it any
   * more.
   */
  private static final String UNANSWERED =
      "state = 'open' and (select run.state from run where run.id = run_id) = 'active'";

  /** Declares the flows that mail an approver. */
  public void declareFlows() {
    store.flows().declare(Codes.FLOW, FlowTraits.Trait.HOUSEKEEPING);
    store.flows().declare(HandOvers.FLOW, FlowTraits.Trait.HOUSEKEEPING);
  }

  /** Creates the step's question, or returns the one that an earlier attempt created. */
  Ask open(Sql sql, Claim claim, String approver, String title, String details) {
    String query = "select * from ask where step_id = ?";
    if (!sql.exists(query, claim.stepId())) {
      sql.update(
          "insert into ask (run_id, step_id, token, approver, title, details, asked_at, state)"
              + " values (?, ?, ?, ?, ?, ?, ?, 'open')",
          claim.runId(),
          claim.stepId(),
          Tokens.next(),
          approver,
          title,
          details,
          store.now());
    }
    return sql.first(query, Ask::from, claim.stepId()).orElseThrow();
  }

  public Optional<Ask> byToken(Sql sql, String token) {
    return sql.first("select * from ask where token = ?", Ask::from, token);
  }

  public Optional<Ask> byId(Sql sql, long id) {
    return sql.first("select * from ask where id = ?", Ask::from, id);
  }

  /** The run's newest question. */
  Optional<Ask> latest(Sql sql, long runId) {
    return sql.first(
        "select * from ask where run_id = ? order by id desc limit 1", Ask::from, runId);
  }

  /** The run's newest questions, newest first. */
  public List<Ask> ofRun(Sql sql, long runId, int most) {
    return sql.list(
        "select * from ask where run_id = ? order by id desc limit ?", Ask::from, runId, most);
  }

  /** The open questions with ids above {@code after}, oldest first. A null approver matches all. */
  public List<Ask> unanswered(Sql sql, @Nullable String approver, long after, int most) {
    return sql.list(
        "select * from ask where "
            + UNANSWERED
            + " and id > ? and (? or lower(approver) = ?) order by state, id limit ?",
        Ask::from,
        after,
        approver == null,
        requireNonNullElse(approver, "").toLowerCase(Locale.ROOT),
        most);
  }

  /** How many open questions each approver has. The addresses are in lower case. */
  public SortedMap<String, Integer> unansweredByApprover(Sql sql) {
    SortedMap<String, Integer> counts = new TreeMap<>();
    sql.list(
            "select lower(approver) as who, count(*) as n from ask where "
                + UNANSWERED
                + " group by lower(approver)",
            row -> Map.entry(row.text("who"), row.count("n")))
        .forEach(count -> counts.put(count.getKey(), count.getValue()));
    return counts;
  }

  /**
   * Records the decision and wakes the steps that await it. Returns false if the question was
   * closed or handed over meanwhile, or if its run is no longer active.
   */
  public boolean decide(Sql sql, Ask ask, boolean approved, String proof, String comment) {
    if (!store.runs().lockIfActive(sql, ask.runId())) {
      retire(sql, ask);
    }
    int changed =
        sql.update(
            "update ask set state = ?, decided_at = ?, proof = ?, remark = ?, code = null where token = ? and state = 'open'",
            approved ? "approved" : "rejected",
            store.now(),
            proof,
            comment,
            ask.token());
    store.signals().give(sql, ask.signal(), Integer.MAX_VALUE);
    return changed > 0;
  }

  /** Closes the question without a decision, and wakes the steps that await one. */
  void retire(Sql sql, Ask ask) {
    store.runs().lockIfActive(sql, ask.runId()); // a step that begins to wait holds the same lock
    sql.update(
        "update ask set state = 'retired', code = null where token = ? and state = 'open'",
        ask.token());
    store.signals().give(sql, ask.signal(), Integer.MAX_VALUE);
  }
}
