package waybill.durable.queue;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/** Flows that a person has paused. They still accept work, but none of their steps is tried. */
public final class FlowPauses {
  private static final int PAGE = 1000;

  private final WakeUps wakeUps;

  FlowPauses(WakeUps wakeUps) {
    this.wakeUps = wakeUps;
  }

  public void pause(Sql sql, String flow) {
    sql.update("delete from paused_flow where flow = ?", flow);
    sql.update("insert into paused_flow values (?, false)", flow);
  }

  public void resume(Sql sql, String flow) {
    sql.update("update paused_flow set resuming = true where flow = ?", flow);
    wakeResumed(sql);
  }

  public Set<String> paused(Sql sql) {
    return Set.copyOf(pausedSoon(sql).get());
  }

  Supplier<List<String>> pausedSoon(Sql sql) {
    return sql.soon("select flow from paused_flow where not resuming", FlowPauses::flow);
  }

  public boolean anyResuming(Sql sql) {
    return sql.exists("select 1 from paused_flow where resuming");
  }

  /** Wakes one page of each resumed flow's steps. The flow's row stays until none is left. */
  public void wakeResumed(Sql sql) {
    for (String flow : sql.list("select flow from paused_flow where resuming", FlowPauses::flow)) {
      if (wakeUps.give(sql, WakeUpKind.RESUME.signal(flow), PAGE) < PAGE) {
        sql.update("delete from paused_flow where flow = ? and resuming", flow);
      }
    }
  }

  /** Makes due steps of a paused flow wait for its resume. */
  void park(Sql sql, String flow, List<Claim> due) {
    // Writing the flow's row orders this against a resume on another node.
    if (sql.update("update paused_flow set resuming = false where flow = ? and not resuming", flow)
        > 0) {
      List<Long> ids = due.stream().map(Claim::stepId).toList();
      sql.laterFor(ids, "update pending set due_at = null where step_id = any(?)");
      WakeUps.forget(sql, ids);
      WakeUps.await(
          sql,
          ids.stream().map(id -> new WakeUps.Waiter(id, WakeUpKind.RESUME.signal(flow))).toList());
    }
  }

  private static String flow(Row row) {
    return row.text("flow");
  }
}
