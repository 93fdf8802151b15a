package waybill.durable.dispatch;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Restores;
import waybill.durable.queue.Store;

/** Fails the runs that are past their flow's deadline, which undoes them. */
public record RunDeadlines(Dispatcher dispatcher) {
  private static final String CAUSE = "the run did not finish before its deadline";

  private static final int PAGE = 200;

  /**
   * Throws if the run's deadline has passed. Asked before each attempt, because after a long stop a
   * step could otherwise run before {@link #sweep} has failed its run.
   */
  public void require(Claim claim, Instant now) {
    Restores restores = dispatcher.store().restores();
    if (passed(claim, now)) {
      if (restores.doubtOf(claim).isEmpty()) {
        throw new GiveUp(CAUSE);
      }
      if (!restores.acceptsTimeout(claim)) {
        throw new Hold(Restores.TIME_IS_UP);
      }
    }
  }

  private void expire(Sql sql, long run) {
    if (Restores.sparesFromDeadline(sql, run)) {
      dispatcher
          .store()
          .problems()
          .raiseForRun(
              sql,
              run,
              "it is past its deadline, but is not undone, because it may have finished since the restored backup was made. If it has not, cancel it.");
    } else {
      dispatcher.store().runs().fail(sql, run, CAUSE);
    }
  }

  private boolean passed(Claim claim, Instant now) {
    return !claim.undoing()
        && dispatcher
            .step(claim.flow())
            .map(StepOptions::deadline)
            .filter(limit -> !now.isBefore(claim.createdAt().plus(limit)))
            .isPresent();
  }

  Optional<Instant> sweep(Instant now) {
    Store store = dispatcher.store();
    boolean more = false;
    for (StepOptions flow : dispatcher.steps()) {
      Duration deadline = flow.deadline();
      List<Long> overdue =
          deadline == null
              ? List.of()
              : store
                  .db()
                  .read(
                      sql -> store.runs().activeSince(sql, flow.name(), now.minus(deadline), PAGE));
      if (!overdue.isEmpty()) {
        store.db().change(sql -> overdue.forEach(id -> expire(sql, id)));
      }
      more |= overdue.size() == PAGE;
    }
    return more ? Optional.of(now) : Optional.empty();
  }
}
