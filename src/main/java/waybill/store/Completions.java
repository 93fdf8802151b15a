package waybill.store;

import java.time.Clock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Ends attempts. Each completion tests the claim's token, so a stalled holder changes nothing. */
public final class Completions {
  static final String RECORD_ATTEMPT =
      "insert into attempt (run_id, step_id, ordinal, started_at, ended_at, outcome, cause, calls)"
          + " values (?, ?, ?, ?, ?, ?, ?, ?)";

  private final Clock clock;
  private final Steps steps;
  private final Runs runs;
  private final Problems problems;

  Completions(Clock clock, Steps steps, Runs runs, Problems problems) {
    this.clock = clock;
    this.steps = steps;
    this.runs = runs;
    this.problems = problems;
  }

  /** Commits the attempt's outcome with its hand-offs. False if the claim was lost meanwhile. */
  public boolean complete(Sql sql, Claim claim, Report report) {
    RunState state = runs.lock(sql, claim.runId()).orElseThrow();
    Outcome outcome = report.outcome();
    if (outcome instanceof Outcome.Done done) {
      return finish(sql, claim, report, done, state);
    }
    if (!requeue(sql, claim, report)) {
      return false;
    }
    if (outcome instanceof Outcome.Failed failed) {
      runs.stop(sql, claim.runId(), RunState.FAILING, failed.cause());
    } else if (state.isStopping()) {
      runs.windDown(sql, claim.runId());
    }
    return true;
  }

  /** Gives a claim back untried. */
  public boolean release(Sql sql, Claim claim) {
    Instant now = clock.instant();
    Outcome untried = new Outcome.Wait(now, null, null, false);
    return complete(sql, claim, new Report(untried, now, Report.NO_CALLS, claim.memo()));
  }

  private boolean finish(Sql sql, Claim claim, Report report, Outcome.Done done, RunState state) {
    String delete = "delete from pending where step_id = ? and token = ?";
    if (sql.update(delete, claim.stepId(), claim.token()) == 0) {
      return false;
    }
    record(sql, claim, report, "done", null);
    if (claim.cause() != null) {
      problems.clearStep(sql, claim.stepId());
    }
    done.handOffs().forEach(step -> steps.add(sql, claim.runId(), step));
    if (done.handOffs().isEmpty() && !runs.hasPending(sql, claim.runId())) {
      runs.lastStepDone(sql, claim.runId(), state, done.result());
    } else if (state.isStopping()) {
      runs.windDown(sql, claim.runId());
    }
    return true;
  }

  private boolean requeue(Sql sql, Claim claim, Report report) {
    Next next = Next.after(report.outcome());
    boolean waits = report.outcome() instanceof Outcome.Wait;
    boolean recovered = report.outcome() instanceof Outcome.Wait wait && wait.progressed();
    int changed =
        sql.update(
            "update pending set state = ?, due_at = ?, wake_on = ?, token = null, attempts = ?,"
                + " cause = ?, memo = ? where step_id = ? and token = ?",
            next.state(),
            next.due(),
            next.signal(),
            waits ? claim.attempt() - 1 : claim.attempt(),
            next.cause() == null && !recovered ? claim.cause() : next.cause(),
            report.memo(),
            claim.stepId(),
            claim.token());
    if (changed == 0) {
      return false;
    }
    if (recovered && claim.cause() != null) {
      problems.clearStep(sql, claim.stepId());
    }
    if (!waits || !report.calls().equals(Report.NO_CALLS)) {
      record(sql, claim, report, next.outcome(), next.cause());
    }
    if (next.cause() != null && next.told()) {
      problems.raise(
          sql, claim.runId(), claim.stepId(), next.cause(), !next.state().equals("held"));
    }
    if (next.due() != null) {
      steps.announce(sql, claim.step());
    }
    return true;
  }

  private void record(Sql sql, Claim claim, Report report, String outcome, @Nullable String cause) {
    sql.update(
        RECORD_ATTEMPT,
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
    static Next after(Outcome outcome) {
      if (outcome instanceof Outcome.Retry retry) {
        return new Next(
            "retry", "retrying", retry.at(), retry.signal(), retry.cause(), !retry.quiet());
      } else if (outcome instanceof Outcome.Wait wait) {
        return new Next("wait", "waiting", wait.until(), wait.signal(), wait.cause(), true);
      } else if (outcome instanceof Outcome.Held held) {
        return new Next("held", "held", null, null, held.cause(), true);
      }
      return new Next("failed", "held", null, null, ((Outcome.Failed) outcome).cause(), false);
    }
  }
}
