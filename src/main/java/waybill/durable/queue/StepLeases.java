package waybill.durable.queue;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import waybill.durable.db.Sql;

/** Checks and renews the leases of running steps, and recovers those whose holder is gone. */
public final class StepLeases {
  static final String INTERRUPTED = "Waybill stopped in the middle of this step";

  private final Clock clock;
  private final WakeUps wakeUps;
  private final ProblemStore problems;

  StepLeases(Clock clock, WakeUps wakeUps, ProblemStore problems) {
    this.clock = clock;
    this.wakeUps = wakeUps;
    this.problems = problems;
  }

  /**
   * Gives a test of whether a claim is still valid, which it is while its step has its token. The
   * steps are locked, so the answer holds until the commit.
   */
  public static Predicate<Claim> stillHeld(Sql sql, List<Claim> claims) {
    return stillHeldSoon(sql, claims).get();
  }

  static Supplier<Predicate<Claim>> stillHeldSoon(Sql sql, List<Claim> claims) {
    Supplier<Map<Long, Long>> tokens =
        sql.soonBy(
            "step_id",
            sql.locking(
                "select step_id, token from pending where step_id = any(?) and token is not null order by step_id"),
            row -> row.number("token"),
            Sql.ids(claims.stream().map(Claim::stepId)));
    return () -> claim -> Objects.equals(tokens.get().get(claim.stepId()), claim.token());
  }

  /** Extends the leases of the claims that are still valid, and gives those claims. */
  public List<Claim> renew(Sql sql, List<Claim> claims, Duration lease) {
    List<Claim> held = claims.stream().filter(stillHeld(sql, claims)).toList();
    sql.laterFor(
        held.stream().map(Claim::stepId).toList(),
        "update pending set due_at = " + Sql.SECONDS_FROM_NOW + " where step_id = any(?)",
        lease.toSeconds());
    return held;
  }

  /**
   * Gives the running steps of that name whose lease is over. With {@code all}, gives every running
   * step of that name, for when no process that claimed one can still be alive.
   */
  public List<Abandoned> abandoned(Sql sql, String name, boolean all) {
    return sql.list(
        "select * from pending where name = ? and state = 'running'"
            + (all ? "" : " and due_at < current_timestamp"),
        row ->
            new Abandoned(
                row.number("step_id"),
                row.number("run_id"),
                name,
                row.number("token"),
                row.count("attempts"),
                INTERRUPTED.equals(row.textOrNull("cause"))),
        name);
  }

  /**
   * Shortens leases that end more than one lease length from now. That happens only when the
   * database's clock was set back.
   */
  public void trimLeases(Sql sql, String name, Duration lease) {
    sql.update(
        "update pending set due_at = "
            + Sql.SECONDS_FROM_NOW
            + " where name = ? and state = 'running' and due_at > "
            + Sql.SECONDS_FROM_NOW,
        lease.toSeconds(),
        name,
        lease.toSeconds());
  }

  /**
   * Makes an abandoned step due again. A step that was abandoned twice in a row may be what kills
   * the process, so it waits for {@code suspectsWait} and is reported as a problem.
   */
  public boolean recover(Sql sql, Abandoned step, Duration suspectsWait) {
    Instant now = clock.instant();
    int changed =
        sql.update(
            "update pending set state = 'retrying', token = null, due_at = ?, cause = ?, unclear_at = ?"
                + " where step_id = ? and token = ?",
            step.again() ? now.plus(suspectsWait) : now,
            INTERRUPTED,
            now,
            step.stepId(),
            step.token());
    if (changed > 0) {
      sql.writeAll(
          AttemptRecorder.HISTORY,
          List.of(
              new AttemptRecorder.Tried(
                  step.runId(),
                  step.stepId(),
                  step.attempts(),
                  now,
                  now,
                  "interrupted",
                  INTERRUPTED,
                  AttemptReport.NO_CALLS)));
      if (step.again()) {
        problems.raiseForStep(sql, step.runId(), step.stepId(), INTERRUPTED + ", more than once");
      }
      wakeUps.announce(sql, step.name());
    }
    return changed > 0;
  }

  /** A running step whose holder is gone. */
  public record Abandoned(
      long stepId, long runId, String name, long token, int attempts, boolean again) {
    public static Abandoned of(Claim claim) {
      return new Abandoned(
          claim.stepId(), claim.runId(), claim.step(), claim.token(), claim.attempt(), false);
    }
  }
}
