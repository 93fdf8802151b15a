package waybill.store;

import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands due steps to workers, under leases that the database's clock judges. */
public final class Claims {
  public static final String INTERRUPTED = "Waybill stopped in the middle of this step";

  /**
   * Each state is a lane with its own share of a claim, so that no kind of work starves another.
   */
  private static final List<String> LANES = List.of("new", "waiting", "retrying");

  static final String LEASE_END = "current_timestamp + cast(? as integer) * interval '1' second";

  private final Clock clock;
  private final Steps steps;
  private final Pauses pauses;
  private final Problems problems;
  private final Random tokens = new SecureRandom();

  Claims(Clock clock, Steps steps, Pauses pauses, Problems problems) {
    this.clock = clock;
    this.steps = steps;
    this.pauses = pauses;
    this.problems = problems;
  }

  /** Claims due steps of that name and counts an attempt for each. */
  public List<Claim> claim(Sql sql, String name, int most, Duration lease) {
    long token = tokens.nextLong();
    Set<String> paused = pauses.paused(sql);
    List<String> lanes = new ArrayList<>(LANES);
    Collections.rotate(lanes, (int) (token % lanes.size()));
    List<Claim> claimed = new ArrayList<>();
    int left = most;
    while (left > 0 && !lanes.isEmpty()) {
      String lane = lanes.remove(0);
      int share = (left + lanes.size()) / (lanes.size() + 1);
      List<Claim> due = due(sql, name, lane, share, token);
      for (Claim claim : due) {
        if (paused.contains(claim.flow())) {
          pauses.park(sql, claim, lane);
        } else {
          take(sql, claim, lease);
          claimed.add(claim);
        }
      }
      left -= due.size();
      if (due.size() == share) {
        lanes.add(lane);
      }
    }
    return claimed;
  }

  private List<Claim> due(Sql sql, String name, String lane, int most, long token) {
    record Due(
        long stepId,
        int attempts,
        boolean undoing,
        @Nullable String memo,
        @Nullable String cause) {}
    List<Claim> claims = new ArrayList<>();
    for (Due due :
        sql.list(
            sql.skippingLocked(
                "select step_id, attempts, undoing, memo, cause from pending where name = ? and state = ?"
                    + " and due_at <= ? order by name, state, due_at limit ?"),
            row ->
                new Due(
                    row.number("step_id"),
                    row.count("attempts"),
                    row.flag("undoing"),
                    row.textOrNull("memo"),
                    row.textOrNull("cause")),
            name,
            lane,
            clock.instant(),
            most)) {
      claims.addAll(
          sql.list(
              "select run_id, form, content_type, variables, body_size, body, flow, run_key, label,"
                  + " digest, run.created_at, received_at, caller, sender, subject"
                  + " from step join run on run.id = step.run_id where step.id = ?",
              row ->
                  new Claim(
                      due.stepId(),
                      name,
                      token,
                      due.attempts() + 1,
                      lane.equals("waiting"),
                      due.undoing(),
                      row.number("run_id"),
                      row.text("flow"),
                      row.time("created_at"),
                      Origin.from(row),
                      row.count("body_size"),
                      row.count("body_size") > Steps.SLICE ? null : Steps.payloadOf(row),
                      due.memo(),
                      due.cause()),
              due.stepId()));
    }
    return claims;
  }

  private static void take(Sql sql, Claim claim, Duration lease) {
    sql.update(
        "update pending set state = 'running', wake_on = null, token = ?, attempts = ?, due_at = "
            + LEASE_END
            + " where step_id = ?",
        claim.token(),
        claim.attempt(),
        lease.toSeconds(),
        claim.stepId());
  }

  /** When the next step of that name is due. */
  public Optional<Instant> nextDue(Sql sql, String name) {
    return LANES.stream()
        .flatMap(
            lane ->
                sql
                    .first(
                        "select due_at from pending where name = ? and state = ? and due_at >= ?"
                            + " order by name, state, due_at limit 1",
                        row -> row.time("due_at"),
                        name,
                        lane,
                        Instant.EPOCH)
                    .stream())
        .min(Comparator.naturalOrder());
  }

  /** Extends the lease. False if the claim is no longer this holder's. */
  public boolean renew(Sql sql, Claim claim, Duration lease) {
    return sql.update(
            "update pending set due_at = " + LEASE_END + " where step_id = ? and token = ?",
            lease.toSeconds(),
            claim.stepId(),
            claim.token())
        > 0;
  }

  /**
   * The running steps of that name whose lease is over, or all of them if no holder can be left.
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
   * Makes an abandoned step due again. One that was abandoned twice running may be what kills the
   * process, so it waits for the given time and is reported.
   */
  public boolean recover(Sql sql, Abandoned step, Duration suspectsWait) {
    Instant now = clock.instant();
    int changed =
        sql.update(
            "update pending set state = 'retrying', token = null, due_at = ?, cause = ?"
                + " where step_id = ? and token = ?",
            step.again() ? now.plus(suspectsWait) : now,
            INTERRUPTED,
            step.stepId(),
            step.token());
    if (changed > 0) {
      sql.update(
          Completions.RECORD_ATTEMPT,
          step.runId(),
          step.stepId(),
          step.attempts(),
          now,
          now,
          "interrupted",
          INTERRUPTED,
          Report.NO_CALLS);
      if (step.again()) {
        problems.raise(sql, step.runId(), step.stepId(), INTERRUPTED + ", more than once", true);
      }
      steps.announce(sql, step.name());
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
