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

/**
 * Checks and renews the leases of running steps, and recovers those whose holder is gone.
 *
 * <p>Such a step is a suspect, because it may be what ended the process. Its count of crashes is
 * then 1, and rises as each further attempt begins, until one of them ends.
 */
public final class StepLeases {
  private static final String INTERRUPTED = "Waybill stopped in the middle of this step";

  public static final String ENDS_PROCESS =
      "Waybill has stopped three times during this step, the last time while it ran alone. It may need more memory than there is. Mend its route or give Waybill a larger heap, and retry.";

  private static final int MOST_CRASHES = 3;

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
        "select step_id, run_id, token, attempts, greatest(1, coalesce(crashes, 0)) as crashes from pending where name = ? and state = 'running'"
            + (all ? "" : " and due_at < current_timestamp"),
        row ->
            new Abandoned(
                row.number("step_id"),
                row.number("run_id"),
                name,
                row.number("token"),
                row.count("attempts"),
                row.count("crashes")),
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

  /** Counts the crash that may come, before a suspect's attempt begins. */
  public void beginSuspect(Sql sql, Claim claim) {
    sql.later(
        "update pending set crashes = ? where step_id = ? and token = ?",
        claim.crashes() + 1,
        claim.stepId(),
        claim.token());
  }

  /** Makes an abandoned step due again, or holds it if it is what ends the process. */
  public boolean recover(Sql sql, Abandoned step) {
    Instant now = clock.instant();
    boolean held = step.endsProcess();
    int changed =
        sql.update(
            "update pending set state = ?, token = null, due_at = ?, cause = ?, unclear_at = ?, crashes = ? where step_id = ? and token = ?",
            held ? "held" : "retrying",
            held ? null : now,
            held ? ENDS_PROCESS : INTERRUPTED,
            now,
            Math.min(step.crashes(), MOST_CRASHES - 1),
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
      if (held) {
        problems.raiseHold(sql, step.runId(), step.stepId(), ENDS_PROCESS);
      }
      wakeUps.announce(sql, step.name());
    }
    return changed > 0;
  }

  /** A running step whose holder is gone. */
  public record Abandoned(
      long stepId, long runId, String name, long token, int attempts, int crashes) {
    public boolean endsProcess() {
      return crashes >= MOST_CRASHES;
    }

    /** For a claim that is given back without a crash. */
    public static Abandoned of(Claim claim) {
      return new Abandoned(
          claim.stepId(),
          claim.runId(),
          claim.step(),
          claim.token(),
          claim.attempt(),
          claim.crashes());
    }
  }
}
