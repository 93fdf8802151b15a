package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/**
 * What the end of an attempt does to its own step: to its queue row, its history and its problem.
 */
final class AttemptRecorder {
  static final String RECORD =
      "insert into attempt (run_id, step_id, ordinal, started_at, ended_at, outcome, cause, calls)"
          + " values (?, ?, ?, ?, ?, ?, ?, ?)";

  private static final int FIRST_KEPT = 10;
  private static final int LAST_KEPT = 90;

  private final Clock clock;
  private final WakeUps wakeUps;
  private final ProblemStore problems;
  private final UndoStack undos;

  AttemptRecorder(Clock clock, WakeUps wakeUps, ProblemStore problems, UndoStack undos) {
    this.clock = clock;
    this.wakeUps = wakeUps;
    this.problems = problems;
    this.undos = undos;
  }

  /** Stores the end of the attempt. The caller must have checked that the claim is still held. */
  void end(Sql sql, Claim claim, AttemptReport report) {
    if (report.outcome() instanceof AttemptOutcome.Done
        || report.outcome() instanceof AttemptOutcome.Kept) {
      dequeue(sql, claim, report);
    } else {
      requeue(sql, claim, report);
    }
    report.writes().forEach(write -> write.accept(sql));
  }

  private void dequeue(Sql sql, Claim claim, AttemptReport report) {
    sql.later(claim.stepId(), "delete from pending where step_id = ?", claim.stepId());
    record(sql, claim, report, "done", null);
    if (claim.cause() != null) {
      problems.clearStep(sql, claim.stepId());
    }
  }

  private void requeue(Sql sql, Claim claim, AttemptReport report) {
    Next next = Next.after(report.outcome());
    boolean waits = report.outcome() instanceof AttemptOutcome.Wait;
    boolean recovered = report.outcome() instanceof AttemptOutcome.Wait wait && wait.progressed();
    sql.later(
        claim.stepId(),
        "update pending set state = ?, due_at = ?, token = null, attempts = ?,"
            + " cause = ?, unclear_at = ? where step_id = ?",
        next.state(),
        next.due(),
        waits ? claim.attempt() - 1 : claim.attempt(),
        next.cause() == null && !recovered ? claim.cause() : next.cause(),
        report.unclearAt(),
        claim.stepId());
    if (next.signal() != null) {
      WakeUps.await(sql, claim.stepId(), next.signal());
    }
    if (recovered && claim.cause() != null) {
      problems.clearStep(sql, claim.stepId());
    }
    if (!waits || !report.calls().equals(AttemptReport.NO_CALLS)) {
      record(sql, claim, report, next.outcome(), next.cause());
      if (waits || claim.attempt() > FIRST_KEPT + LAST_KEPT) {
        thin(sql, claim);
      }
    }
    if (next.cause() != null && next.told()) {
      List<String> left = claim.undoing() ? undos.standing(sql, claim.runId()) : List.of();
      String cause =
          left.isEmpty()
              ? next.cause()
              : "an undo is failing: "
                  + next.cause()
                  + ". Left standing: "
                  + String.join("; ", left);
      problems.raise(sql, claim.runId(), claim.stepId(), cause, !next.state().equals("held"));
    }
    if (next.due() != null) {
      wakeUps.announce(sql, claim.step());
    }
  }

  /**
   * Deletes all but a step's first and last attempts, so that a long failure cannot fill the
   * history.
   */
  private static void thin(Sql sql, Claim claim) {
    List<Long> ids =
        sql.list(
            "select id from attempt where run_id = ? and step_id = ? order by id",
            row -> row.number("id"),
            claim.runId(),
            claim.stepId());
    for (int i = FIRST_KEPT; i < ids.size() - LAST_KEPT; i++) {
      sql.later(claim.stepId(), "delete from attempt where id = ?", ids.get(i));
    }
  }

  private void record(
      Sql sql, Claim claim, AttemptReport report, String outcome, @Nullable String cause) {
    sql.later(
        claim.stepId(),
        RECORD,
        claim.runId(),
        claim.stepId(),
        claim.attempt(),
        report.startedAt(),
        clock.instant(),
        outcome,
        cause,
        report.calls());
  }

  /** The queue row that an unfinished attempt leaves, and the attempt's name in the history. */
  private record Next(
      String outcome,
      String state,
      @Nullable Instant due,
      @Nullable String signal,
      @Nullable String cause,
      boolean told) {
    static Next after(AttemptOutcome outcome) {
      if (outcome instanceof AttemptOutcome.Retry retry) {
        return new Next(
            "retry", "retrying", retry.at(), retry.signal(), retry.cause(), !retry.quiet());
      } else if (outcome instanceof AttemptOutcome.Wait wait) {
        return new Next("wait", "waiting", wait.until(), wait.signal(), wait.cause(), true);
      } else if (outcome instanceof AttemptOutcome.Held held) {
        return new Next("held", "held", null, null, held.cause(), true);
      }
      return new Next(
          "failed", "held", null, null, ((AttemptOutcome.Failed) outcome).cause(), false);
    }
  }
}
