package waybill.durable.queue;

import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import waybill.durable.db.Sql;

/** Hands due steps to workers, under leases that the database's clock judges. */
public final class StepClaimer {
  static final String INTERRUPTED = "Waybill stopped in the middle of this step";

  /**
   * The states from which steps are claimed. Each is a lane that gets its own share of a batch of
   * claims, so that no kind of work starves another.
   */
  private static final List<String> LANES = List.of("new", "waiting", "retrying");

  private final Clock clock;

  private final WakeUps wakeUps;
  private final FlowPauses pauses;
  private final ProblemStore problems;
  private final Random tokens = new SecureRandom();

  StepClaimer(Clock clock, WakeUps wakeUps, FlowPauses pauses, ProblemStore problems) {
    this.wakeUps = wakeUps;
    this.clock = clock;

    this.pauses = pauses;
    this.problems = problems;
  }

  /**
   * The steps that one call of {@link #claim} has claimed.
   *
   * @param nextDue when to look again
   */
  public record Taken(List<Claim> claims, Instant nextDue) {}

  /**
   * Queues the queries for due steps of that name. The returned supplier claims those steps, and
   * counts an attempt for each.
   */
  public Supplier<Taken> claim(Sql sql, String name, int most, Duration lease) {
    long token = tokens.nextLong();
    Instant now = clock.instant();
    Supplier<List<String>> paused = pauses.pausedSoon(sql);
    Supplier<List<Instant>> later = dueAfter(sql, name, now);
    List<String> lanes = new ArrayList<>(LANES);
    Collections.rotate(lanes, (int) (token % lanes.size()));
    BiFunction<String, Integer, Share> ask =
        (lane, size) -> new Share(lane, size, due(sql, name, lane, size, token, now));
    List<Share> first = share(lanes, most, ask);
    return () -> {
      List<Claim> claimed = new ArrayList<>();
      int left = most;
      for (List<Share> shares = first; !shares.isEmpty(); shares = share(lanes, left, ask)) {
        for (Share share : shares) {
          List<Claim> due = share.due().get();
          claimed.addAll(take(sql, due, share.lane(), paused.get(), lease));
          left -= due.size();
          if (due.size() == share.size()) {
            lanes.add(share.lane());
          }
        }
      }
      return new Taken(claimed, lanes.isEmpty() ? earliest(later.get()).orElse(Instant.MAX) : now);
    };
  }

  /**
   * Divides the number of steps still wanted among the lanes, and queues a query for each share. A
   * lane that gets a share is removed from the list.
   */
  private static List<Share> share(
      List<String> lanes, int room, BiFunction<String, Integer, Share> ask) {
    List<Share> shares = new ArrayList<>();
    for (int unshared = room; unshared > 0 && !lanes.isEmpty(); ) {
      int size = (unshared + lanes.size() - 1) / lanes.size();
      shares.add(ask.apply(lanes.remove(0), size));
      unshared -= size;
    }
    return shares;
  }

  private record Share(String lane, int size, Supplier<List<Claim>> due) {}

  /**
   * Queues the query for a lane's due steps. Its joins are outer ones so that H2 keeps their order.
   */
  private static Supplier<List<Claim>> due(
      Sql sql, String name, String lane, int most, long token, Instant now) {
    String queued =
        "select step_id, due_at, attempts, undoing, unclear_at, cause from pending"
            + " where name = ? and state = ? and due_at between ? and ? order by name, state, due_at limit ?";
    return sql.soon(
        "select due.*, run_id, form, content_type, variables, body_size, body, flow, run_key,"
            + " label, digest, run.created_at, received_at, caller, sender, subject from ("
            + sql.skippingLocked(queued)
            + ") as due left join step on step.id = step_id left join run on run.id = run_id"
            + " order by due_at, step_id",
        row ->
            new Claim(
                row.number("step_id"),
                name,
                token,
                row.count("attempts") + 1,
                lane.equals("waiting"),
                row.flag("undoing"),
                row.number("run_id"),
                row.text("flow"),
                row.time("created_at"),
                RunOrigin.from(row),
                row.count("body_size"),
                row.count("body_size") > StepStore.SLICE ? null : StepStore.payloadOf(row),
                row.timeOrNull("unclear_at"),
                row.textOrNull("cause")),
        name,
        lane,
        // Without a lower bound, H2 would scan all steps that have no due time.
        Instant.EPOCH,
        now,
        most);
  }

  /**
   * Marks the due steps as running, and gives their claims. Steps of paused flows are made to wait
   * for the resume instead.
   */
  private List<Claim> take(
      Sql sql, List<Claim> due, String lane, List<String> paused, Duration lease) {
    List<Claim> taken = new ArrayList<>();
    Map<String, List<Claim>> parked = new TreeMap<>();
    for (Claim claim : due) {
      long id = claim.stepId();
      if (paused.contains(claim.flow())) {
        parked.computeIfAbsent(claim.flow(), flow -> new ArrayList<>()).add(claim);
        continue;
      }
      taken.add(claim);
      sql.later(
          id,
          "update pending set state = 'running', token = ?, attempts = attempts + 1, due_at = "
              + Sql.SECONDS_FROM_NOW
              + " where step_id = ?",
          claim.token(),
          lease.toSeconds(),
          id);
      if (!lane.equals("new")) {
        WakeUps.forget(sql, id);
      }
    }
    parked.forEach((flow, claims) -> pauses.park(sql, flow, claims));
    return taken;
  }

  /** When the next step of each name is due, if any is. */
  public Map<String, Instant> nextDue(Sql sql, Collection<String> names) {
    Map<String, Supplier<List<Instant>>> asked = new HashMap<>();
    names.forEach(name -> asked.put(name, dueAfter(sql, name, Instant.EPOCH)));
    Map<String, Instant> due = new HashMap<>();
    asked.forEach((name, times) -> earliest(times.get()).ifPresent(time -> due.put(name, time)));
    return due;
  }

  /** Queues the query for each lane's earliest due time after the given time. */
  private static Supplier<List<Instant>> dueAfter(Sql sql, String name, Instant then) {
    String lane =
        "(select due_at from pending where name = ? and state = ? and due_at >= ? order by name, state, due_at limit 1)";
    // The query uses ">=", because with ">" H2 would scan all rows that have exactly that time.
    Instant from = then.plusNanos(1000);
    return sql.soon(
        String.join(" union all ", Collections.nCopies(LANES.size(), lane)),
        row -> row.time("due_at"),
        LANES.stream().flatMap(state -> Stream.of(name, state, from)).toArray());
  }

  private static Optional<Instant> earliest(List<Instant> times) {
    return times.stream().min(Comparator.naturalOrder());
  }

  /**
   * Gives a test of whether a claim is still valid, which it is while its step has its token. The
   * steps are locked, so the answer holds until the commit.
   */
  public static Predicate<Claim> stillHeld(Sql sql, List<Claim> claims) {
    return stillHeldSoon(sql, claims).get();
  }

  static Supplier<Predicate<Claim>> stillHeldSoon(Sql sql, List<Claim> claims) {
    Supplier<List<List<Long>>> tokens =
        sql.soon(
            sql.locking(
                "select step_id, token from pending where step_id = any(?) and token is not null order by step_id"),
            row -> List.of(row.number("step_id"), row.number("token")),
            Sql.ids(claims.stream().map(Claim::stepId)));
    return () -> {
      Set<List<Long>> held = Set.copyOf(tokens.get());
      return claim -> held.contains(List.of(claim.stepId(), claim.token()));
    };
  }

  /** Extends the leases of the claims that are still valid, and gives those claims. */
  public List<Claim> renew(Sql sql, List<Claim> claims, Duration lease) {
    List<Claim> held = claims.stream().filter(stillHeld(sql, claims)).toList();
    for (Claim claim : held) {
      sql.later(
          claim.stepId(),
          "update pending set due_at = " + Sql.SECONDS_FROM_NOW + " where step_id = ?",
          lease.toSeconds(),
          claim.stepId());
    }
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
      sql.later(
          step.stepId(),
          AttemptRecorder.RECORD,
          step.runId(),
          step.stepId(),
          step.attempts(),
          now,
          now,
          "interrupted",
          INTERRUPTED,
          AttemptReport.NO_CALLS);
      if (step.again()) {
        problems.raise(sql, step.runId(), step.stepId(), INTERRUPTED + ", more than once", true);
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
