package waybill.operate.approval;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import waybill.base.Json;
import waybill.base.RandomTokens;
import waybill.durable.db.Sql;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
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

  /**
   * Hands the question over, and starts the run that mails the new link. That run has the variables
   * of the step that asked. False if the question has changed since it was read.
   */
  public boolean handOver(Sql sql, ApprovalRequest ask, String to, String by, String reason) {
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
    int ordinal = sql.count("select count(*) as n from retired_link where ask_id = ?", ask.id());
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
            .put("from", ask.approver())
            .put("to", to)
            .put("by", by)
            .put("reason", reason);
    Payload payload =
        Payload.json(Json.text(event.set("details", ask.rows())))
            .withVariables(store.steps().payload(sql, ask.stepId()).variables());
    RunOrigin origin = RunOrigin.of("hand-over:" + ask.id() + ":" + ordinal, store.now());
    store
        .starts()
        .startAll(
            sql, List.of(new NewRun(origin, new NewStep(HandOvers.FLOW, payload), ask.runId())));
    ActivityEntry.record(
        sql,
        store.now(),
        by,
        "handed a request over from " + ask.approver() + " to " + to,
        ask.runId());
    return true;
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
