package waybill.operate.approval;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import waybill.base.Json;
import waybill.base.RandomTokens;
import waybill.durable.db.Sql;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/**
 * Puts an open question to another person. The question keeps its id, so the route that awaits it
 * needs to know nothing of this. It gets a new link, and the old one is retired.
 */
public record HandOvers(Store store) {
  /** The flow that mails the new link. */
  public static final String FLOW = "approval-hand-over";

  /** The approver of a question that waits for someone who may decide it. */
  public static final String NOBODY = "";

  /**
   * Hands the question over, and starts the run that mails the new link. That run has the variables
   * of the step that asked. False if the question has changed since it was read.
   */
  public boolean handOver(Sql sql, ApprovalRequest ask, String to, String by, String reason) {
    return move(sql, ask, to, by, reason)
        && sql.update("update ask set granted_at = ? where id = ?", store.now(), ask.id()) > 0;
  }

  /** Like {@link #handOver}, where rules and not a person have chosen the new approver. */
  public boolean move(Sql sql, ApprovalRequest ask, String to, String by, String reason) {
    if (ask.approver().equalsIgnoreCase(to)
        || !store.runs().lockIfActive(sql, ask.runId())
        || sql.update(
                "update ask set token = ?, approver = ?, asked_at = ?, code = null, codes = 0 where token = ? and state = 'open'",
                RandomTokens.next(),
                to,
                store.now(),
                ask.token())
            == 0) {
      return false;
    }
    releaseMails(sql, ask);
    int ordinal = count(sql, ask);
    sql.update(
        "insert into retired_link values (?, ?, ?, ?)",
        ask.token(),
        ask.id(),
        ask.approver(),
        ordinal);
    ObjectNode event =
        Json.object()
            .put("ask", ask.id())
            .put("flow", History.run(sql, ask.runId()).orElseThrow().flow())
            .put("title", ask.title())
            .put("from", ask.holder())
            .put("to", to)
            .put("by", by)
            .put("reason", reason);
    Payload payload =
        Payload.json(Json.text(event.set("details", ask.rows())))
            .withVariables(store.steps().payload(sql, ask.stepId()).variables());
    RunOrigin origin = RunOrigin.of(key(ask, ordinal), store.now());
    store
        .starts()
        .startAll(
            sql, List.of(new NewRun(origin, new NewStep(HandOvers.FLOW, payload), ask.runId())));
    ActivityEntry.record(
        sql,
        store.now(),
        by,
        "handed a request over from " + ask.holder() + " to " + (to.equals(NOBODY) ? "nobody" : to),
        ask.runId());
    return true;
  }

  /**
   * Lets the steps go on that are stuck at a mail to the person who had the question until now.
   * They find that nobody needs that mail any more.
   */
  void releaseMails(Sql sql, ApprovalRequest ask) {
    List<Long> runs = new ArrayList<>();
    if (sql.exists(
        "select 1 from pending where step_id = ? and state in ('held', 'retrying')",
        ask.stepId())) {
      runs.add(ask.runId());
    }
    int earlier = count(sql, ask);
    if (earlier > 0) {
      runs.addAll(
          sql.list(
              "select id from run where run_key = ? and flow = ?",
              row -> row.number("id"),
              key(ask, earlier - 1),
              FLOW));
    }
    if (!runs.isEmpty()) {
      new ManualRetries(store).retryAll(sql, runs);
    }
  }

  private static int count(Sql sql, ApprovalRequest ask) {
    return sql.count("select count(*) as n from retired_link where ask_id = ?", ask.id());
  }

  private static String key(ApprovalRequest ask, int ordinal) {
    return "hand-over:" + ask.id() + ":" + ordinal;
  }

  /** The question that had this link before it was handed over. */
  Optional<ApprovalRequest> byRetiredToken(Sql sql, String token) {
    return sql.first(
        "select * from ask where id = (select ask_id from retired_link where token = ?)",
        ApprovalRequest::from,
        token);
  }

  /**
   * The token that the question was opened with. A repeat of the opening step mails the first
   * approver again, who must not get the link of a later approver.
   */
  String firstToken(Sql sql, ApprovalRequest ask) {
    return sql.first(
            "select token from retired_link where ask_id = ? and ordinal = 0",
            row -> row.text("token"),
            ask.id())
        .orElse(ask.token());
  }
}
