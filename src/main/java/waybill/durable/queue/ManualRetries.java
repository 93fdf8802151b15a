package waybill.durable.queue;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import waybill.durable.db.Sql;

/** Lets held and failing steps go on, at a person's word. */
public record ManualRetries(Store store) {
  /**
   * Makes the run's held and failing steps due now, and sends its unknown calls again. False if it
   * has none.
   */
  public boolean retry(Sql sql, long id) {
    store.runs().lock(sql, id);
    UnknownCall.of(sql, id)
        .forEach(
            call ->
                call.decide(
                    sql,
                    call.arrived()
                        ? JournalEntry.Decision.ARRIVED
                        : JournalEntry.Decision.SEND_AGAIN,
                    new byte[0]));
    return !retryNow(sql, stuck(sql, List.of(id), sql::locking)).isEmpty();
  }

  /**
   * Like {@link #retry} for many runs, but skips runs with an unknown call. Gives the runs that it
   * changed.
   */
  public Set<Long> retryAll(Sql sql, List<Long> ids) {
    var unused = store.runs().lockAll(sql, ids.stream());
    return retryNow(sql, withoutQuestions(stuck(sql, ids, sql::locking)));
  }

  /**
   * A stored reply, such as a login's, may be why a step fails, so repeatable calls are made anew.
   */
  private Set<Long> retryNow(Sql sql, List<Stuck> steps) {
    JournalRows.forgetReplies(sql, steps.stream().map(Stuck::stepId).toList());
    return makeDue(sql, steps);
  }

  /** Those of the runs that {@link #retryAll} would change. */
  public Set<Long> retriable(Sql sql, List<Long> ids) {
    return withoutQuestions(stuck(sql, ids, query -> query)).stream()
        .map(Stuck::runId)
        .collect(toSet());
  }

  private static List<Stuck> withoutQuestions(List<Stuck> steps) {
    Set<Long> asking = steps.stream().filter(Stuck::asks).map(Stuck::runId).collect(toSet());
    return steps.stream().filter(step -> !asking.contains(step.runId())).toList();
  }

  /**
   * Takes a person's word on one unknown call, and lets its step go on. False if there is no such
   * call.
   *
   * @param reply for a call that arrived: the body that its route goes on with, if it is not empty
   */
  public boolean decide(
      Sql sql, long id, String callId, JournalEntry.Decision decision, byte[] reply) {
    store.runs().lock(sql, id);
    Optional<UnknownCall> found =
        UnknownCall.of(sql, id).stream().filter(call -> call.id().equals(callId)).findAny();
    found.ifPresent(
        call -> {
          call.decide(sql, decision, reply);
          makeDue(sql, List.of(new Stuck(id, call.stepId(), call.step(), true)));
        });
    return found.isPresent();
  }

  /** Takes a person's word on many calls. Gives those that were still unknown. */
  public List<UnknownCall> decideAll(
      Sql sql, List<UnknownCall> calls, JournalEntry.Decision decision) {
    var unused = store.runs().lockAll(sql, calls.stream().map(UnknownCall::runId));
    List<UnknownCall> open =
        UnknownCall.ofAll(sql, calls.stream().map(UnknownCall::runId)).stream()
            .filter(Set.copyOf(calls)::contains)
            .toList();
    open.forEach(call -> call.decide(sql, decision, new byte[0]));
    makeDue(
        sql,
        open.stream()
            .map(call -> new Stuck(call.runId(), call.stepId(), call.step(), true))
            .distinct()
            .toList());
    return open;
  }

  /** A held or failing step, and whether it asks about an unknown call. */
  private record Stuck(long runId, long stepId, String name, boolean asks) {}

  /**
   * Finds the runs' held and failing steps. A caller that will change them locks them, so that no
   * other node claims one meanwhile.
   */
  private static List<Stuck> stuck(Sql sql, List<Long> runIds, UnaryOperator<String> locking) {
    return sql.list(
        locking.apply(
            "select step.run_id, step_id, pending.name, state = 'held' and exists (select 1 from journal"
                + " where journal.step_id = pending.step_id and journal.state = 'asked') as asks"
                + PendingStep.OF_RUN
                + "any(?) and state in ('held', 'retrying')"),
        row ->
            new Stuck(
                row.number("run_id"), row.number("step_id"), row.text("name"), row.flag("asks")),
        Sql.ids(runIds.stream()));
  }

  private Set<Long> makeDue(Sql sql, List<Stuck> steps) {
    List<Long> ids = steps.stream().map(Stuck::stepId).toList();
    sql.laterFor(
        ids,
        "update pending set state = 'retrying', due_at = ? where step_id = any(?)",
        store.now());
    store.problems().clearHolds(sql, ids);
    WakeUps.forget(sql, ids);
    Set<Long> runs = new TreeSet<>();
    for (Stuck step : steps) {
      store.wakeUps().announce(sql, step.name());
      runs.add(step.runId());
    }
    return runs;
  }
}
