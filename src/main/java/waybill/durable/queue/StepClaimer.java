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
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/** Hands due steps to workers, under leases that the database's clock judges. */
public final class StepClaimer {

  private static final List<Lane> LANES = List.of(Lane.values());

  private final Clock clock;

  private final FlowPauses pauses;

  private final UndoStack undos;
  private final Random tokens = new SecureRandom();

  StepClaimer(Clock clock, FlowPauses pauses, UndoStack undos) {
    this.undos = undos;

    this.clock = clock;

    this.pauses = pauses;
  }

  /**
   * A consumer's request for due steps of one name.
   *
   * @param undo recorded for each of them, before it is tried
   */
  public record Demand(String name, int most, Duration lease, @Nullable Undo undo) {}

  /**
   * The steps that were claimed for one demand.
   *
   * @param nextDue when to look again
   */
  public record Taken(List<Claim> claims, Instant nextDue) {}

  /**
   * Queues the query for the lanes that have work. The returned supplier claims due steps from
   * them, and counts an attempt for each.
   */
  Supplier<List<Taken>> claimSoon(Sql sql, List<Demand> demands) {
    if (demands.isEmpty()) {
      return List::of;
    }
    Set<String> names = new HashSet<>();
    // A second search for one name would find the same steps, since none is marked by then.
    List<Search> searches =
        demands.stream()
            .map(demand -> new Search(sql, demand, names.add(demand.name) ? demand.most : 0))
            .toList();
    return () -> {
      Supplier<List<String>> paused = pauses.pausedSoon(sql);
      searches.forEach(Search::ask);
      return searches.stream().map(search -> search.take(paused.get())).toList();
    };
  }

  /** The search for one demand's steps. Its stages are apart, so that many share round trips. */
  private final class Search {
    private final Sql sql;
    private final Demand demand;
    private final int most;
    private final long token = tokens.nextLong();
    private final Supplier<List<Head>> heads;

    /** The lanes that may have more due steps than were asked for so far. */
    private final List<Lane> lanes = new ArrayList<>();

    private Instant now = Instant.MIN;
    private List<Share> shares = List.of();
    private Supplier<List<Head>> later = List::of;

    Search(Sql sql, Demand demand, int most) {
      this.most = most;
      this.sql = sql;
      this.demand = demand;
      this.heads = headsFrom(sql, demand.name, LANES, Instant.EPOCH);
    }

    void ask() {
      now = clock.instant();
      for (Head head : heads.get()) {
        if (!head.due.isAfter(now)) {
          lanes.add(head.lane);
        }
      }
      if (lanes.isEmpty()) {
        lanes.add(Lane.NEW); // this transaction may have added some since
      }
      // With ">" in the query, H2 would scan all rows that have exactly this time.
      later = headsFrom(sql, demand.name, lanes, now.plusNanos(1000));
      Collections.rotate(lanes, (int) (token % lanes.size()));
      shares = share(lanes, most, this::due);
    }

    private Share due(Lane lane, int size) {
      return new Share(lane, size, StepClaimer.due(sql, demand.name, lane, size, token, now));
    }

    Taken take(List<String> paused) {
      List<Claim> claimed = new ArrayList<>();
      for (int left = most; !shares.isEmpty(); shares = share(lanes, left, this::due)) {
        for (Share share : shares) {
          List<Claim> due = share.due.get();
          claimed.addAll(markRunning(sql, due, paused, demand));
          left -= due.size();
          if (due.size() == share.size) {
            lanes.add(share.lane);
          }
        }
      }
      Instant next =
          earliest(
                  Stream.concat(
                      heads.get().stream().filter(head -> head.due.isAfter(now)),
                      later.get().stream()))
              .orElse(Instant.MAX);
      return new Taken(claimed, lanes.isEmpty() ? next : now);
    }
  }

  /**
   * Divides the number of steps still wanted among the lanes, and queues a query for each share. A
   * lane that gets a share is removed from the list.
   */
  private static List<Share> share(
      List<Lane> lanes, int room, BiFunction<Lane, Integer, Share> ask) {
    List<Share> shares = new ArrayList<>();
    for (int unshared = room; unshared > 0 && !lanes.isEmpty(); ) {
      int size = (unshared + lanes.size() - 1) / lanes.size();
      shares.add(ask.apply(lanes.remove(0), size));
      unshared -= size;
    }
    return shares;
  }

  private record Share(Lane lane, int size, Supplier<List<Claim>> due) {}

  /**
   * Queues the query for a lane's due steps. Its joins are outer ones so that H2 keeps their order.
   */
  private static Supplier<List<Claim>> due(
      Sql sql, String name, Lane lane, int most, long token, Instant now) {
    String queued =
        "select step_id, due_at, attempts, undoing, unclear_at, cause, coalesce(crashes, 0) as crashes,"
            + " coalesce(lineage, step_id) as lineage from pending"
            + " where name = ? and state = ? and due_at between ? and ? order by name, state, due_at limit ?";
    return sql.soon(
        "select due.*, run_id, form, content_type, variables, body_size, body, flow, run_key, "
            + SlicedVariables.SIZE
            + " as variables_size,"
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
                row.count("crashes"),
                row.number("lineage"),
                lane,
                row.flag("undoing"),
                row.number("run_id"),
                row.text("flow"),
                row.time("created_at"),
                RunOrigin.from(row),
                row.count("body_size") + row.count("variables_size"),
                StepStore.wholePayloadOf(row),
                row.timeOrNull("unclear_at"),
                row.textOrNull("cause")),
        name,
        lane.stored(),
        // Without a lower bound, H2 would scan all steps that have no due time.
        Instant.EPOCH,
        now,
        most);
  }

  /**
   * Marks the due steps as running, and gives their claims. Steps of paused flows are made to wait
   * for the resume instead.
   */
  private List<Claim> markRunning(Sql sql, List<Claim> due, List<String> paused, Demand demand) {
    List<Claim> taken = new ArrayList<>();
    List<Long> ids = new ArrayList<>();
    List<UndoStack.Entry> toUndo = new ArrayList<>();
    Map<String, List<Claim>> parked = new TreeMap<>();
    for (Claim claim : due) {
      if (paused.contains(claim.flow())) {
        parked.computeIfAbsent(claim.flow(), flow -> new ArrayList<>()).add(claim);
        continue;
      }
      taken.add(claim);
      ids.add(claim.stepId());
      if (demand.undo != null && !claim.undoing()) {
        toUndo.add(
            new UndoStack.Entry(claim.runId(), claim.stepId(), claim.lineage(), demand.undo));
      }
    }
    if (!taken.isEmpty()) {
      sql.laterFor(
          ids,
          "update pending set state = 'running', token = ?, attempts = attempts + 1, due_at = "
              + Sql.SECONDS_FROM_NOW
              + " where step_id = any(?)",
          taken.get(0).token(),
          demand.lease.toSeconds());
      WakeUps.forget(sql, taken.get(0).lane().isUntried() ? List.of() : ids);
      undos.push(sql, toUndo);
    }
    parked.forEach((flow, claims) -> pauses.park(sql, flow, claims));
    return taken;
  }

  /** When the next step of each name is due, if any is. */
  public Map<String, Instant> nextDue(Sql sql, Collection<String> names) {
    Map<String, Supplier<List<Head>>> asked = new HashMap<>();
    names.forEach(name -> asked.put(name, headsFrom(sql, name, LANES, Instant.EPOCH)));
    Map<String, Instant> due = new HashMap<>();
    asked.forEach(
        (name, heads) -> earliest(heads.get().stream()).ifPresent(time -> due.put(name, time)));
    return due;
  }

  /** When a lane's first step is due. */
  private record Head(Lane lane, Instant due) {}

  /** Queues the query for each lane's earliest due time from the given time on. */
  private static Supplier<List<Head>> headsFrom(
      Sql sql, String name, List<Lane> lanes, Instant from) {
    String head =
        "(select state, due_at from pending where name = ? and state = ? and due_at >= ? order by name, state, due_at limit 1)";
    List<Object> values = new ArrayList<>();
    lanes.forEach(lane -> Collections.addAll(values, name, lane.stored(), from));
    return sql.soon(
        String.join(" union all ", Collections.nCopies(lanes.size(), head)),
        row ->
            new Head(Lane.valueOf(row.text("state").toUpperCase(Locale.ROOT)), row.time("due_at")),
        values.toArray());
  }

  private static Optional<Instant> earliest(Stream<Head> heads) {
    return heads.map(Head::due).min(Comparator.naturalOrder());
  }
}
