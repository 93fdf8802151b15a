package waybill.operate.approval;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.base.RandomTokens;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Store;

/**
 * Questions to people. Each changes state once, by a conditional update, so the first change wins.
 */
public record ApprovalRequests(Store store) {
  /**
   * A run that is cancelled or fails may leave its question open, but nobody can decide it any
   * more.
   */
  private static final String UNANSWERED =
      "state = 'open' and (select run.state from run where run.id = run_id) = 'active'";

  /** Creates a question, and gives its id. */
  long open(Sql sql, Claim claim, String approver, String title, String details) {
    return sql.insert(
        "insert into ask (run_id, asked_in, token, approver, title, details, asked_at, state)"
            + " values (?, ?, ?, ?, ?, ?, ?, 'open')",
        claim.runId(),
        claim.stepId(),
        RandomTokens.next(),
        approver,
        title,
        details,
        store.now());
  }

  /** Reads the question, and keeps it from being decided or handed over until the commit. */
  ApprovalRequest lock(Sql sql, long id) {
    return sql.first(sql.locking("select * from ask where id = ?"), ApprovalRequest::from, id)
        .orElseThrow();
  }

  public Optional<ApprovalRequest> byToken(Sql sql, String token) {
    return sql.first("select * from ask where token = ?", ApprovalRequest::from, token);
  }

  public Optional<ApprovalRequest> byId(Sql sql, long id) {
    return sql.first("select * from ask where id = ?", ApprovalRequest::from, id);
  }

  /** The run's newest question. */
  Optional<ApprovalRequest> latest(Sql sql, long runId) {
    return sql.first(
        "select * from ask where run_id = ? order by id desc limit 1",
        ApprovalRequest::from,
        runId);
  }

  /** The run's newest questions, newest first. */
  public List<ApprovalRequest> ofRun(Sql sql, long runId, int most) {
    return sql.list(
        "select * from ask where run_id = ? order by id desc limit ?",
        ApprovalRequest::from,
        runId,
        most);
  }

  /** The open questions with ids above {@code after}, oldest first. A null approver matches all. */
  public List<ApprovalRequest> unanswered(
      Sql sql, @Nullable String approver, long after, int most) {
    return sql.list(
        "select * from ask where "
            + UNANSWERED
            + " and id > ? and (? or lower(approver) = ?) order by state, id limit ?",
        ApprovalRequest::from,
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
   * Records the decision and sends its signal. Returns false if the question was closed or handed
   * over meanwhile, if its run is no longer active, or if its approver has lost the right to it.
   */
  public boolean decide(
      Sql sql, ApprovalRequest ask, boolean approved, String proof, String comment) {
    if (!store.runs().lockIfActive(sql, ask.runId())) {
      retire(sql, ask);
    } else if (!store.listeners().rights().allow(sql, ask.id())) {
      return false;
    }
    int changed =
        sql.update(
            "update ask set state = ?, decided_at = ?, proof = ?, remark = ?, code = null where token = ? and state = 'open'",
            approved ? "approved" : "rejected",
            store.now(),
            proof,
            comment,
            ask.token());
    return signalIfClosed(sql, ask, changed);
  }

  /** Closes the question without a decision, whoever has it by now, and sends its signal. */
  void retire(Sql sql, ApprovalRequest ask) {
    signalIfClosed(
        sql,
        ask,
        sql.update(
            "update ask set state = 'retired', code = null where id = ? and state = 'open'",
            ask.id()));
  }

  private boolean signalIfClosed(Sql sql, ApprovalRequest ask, int changed) {
    if (changed > 0) {
      store.sentSignals().sendReserved(sql, ask.signalKey(), ask.runId());
      new HandOvers(store).releaseMails(sql, ask);
    }
    return changed > 0;
  }

  /** Removes the questions of runs that are being emptied. */
  static void purge(Sql sql, List<Long> runIds) {
    Object ids = Sql.ids(runIds.stream());
    sql.update(
        "delete from retired_link where ask_id in (select id from ask where run_id = any(?))", ids);
    sql.update("delete from ask where run_id = any(?)", ids);
  }
}
