package waybill.durable.pacing;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import waybill.base.BackgroundTasks;
import waybill.base.Backoff;
import waybill.base.ClockWatch;
import waybill.durable.db.Database;
import waybill.durable.db.Sql;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.Store;
import waybill.durable.queue.WakeUps;

/** Keeps the gates, and wakes as many of the steps that wait at each as it can let through. */
public final class GateRegistry {
  private static final int PAGE = 500;

  /**
   * How long a woken step counts against the gate's room. The limit keeps a step that is never
   * claimed, perhaps because its route is gone, from blocking the others.
   */
  private static final Duration ON_ITS_WAY = Duration.ofSeconds(30);

  private final Store store;
  private final Backoff backoff;
  private final Runnable bell;
  private final Map<String, Queue> queues = new ConcurrentSkipListMap<>();

  public GateRegistry(Store store, Backoff backoff, BackgroundTasks tasks) {
    this.store = store;
    this.backoff = backoff;
    this.bell = tasks.add("gates", this::tend);
    tasks.every(Duration.ofSeconds(10), "lost-gates", this::wakeAtLostGates);
  }

  public Gate gate(String name, Gate.Limits limits) {
    return gate(name, limits, true);
  }

  /**
   * The gate that a destination's calls without a key pass before its own. A failed probe costs a
   * person's time there, so new work does not probe early.
   */
  public Gate unsafeGateOf(Gate destination) {
    Gate.Limits limits = destination.limits();
    return gate(
        destination.name() + " (calls without a key)",
        new Gate.Limits(null, limits.concurrency(), limits.longestCall()),
        false);
  }

  private Gate gate(String name, Gate.Limits limits, boolean probesEarly) {
    return queues.computeIfAbsent(
            name, n -> new Queue(new Gate(n, limits, probesEarly, store, backoff, bell)))
        .gate;
  }

  public List<Gate> gates() {
    return queues.values().stream().map(queue -> queue.gate).toList();
  }

  /** Has each gate begin from what the database holds. No call may be under way. */
  public void start() {
    queues.replaceAll((name, queue) -> new Queue(queue.gate));
    gates().forEach(Gate::start);
  }

  public void follow(ClockWatch.SetBack change) {
    gates().forEach(gate -> gate.follow(change));
  }

  /**
   * Wakes the steps that wait at a gate which no longer exists. They run again, and call whatever
   * destination their route names now.
   */
  private void wakeAtLostGates() {
    for (String signal : store.db().read(sql -> store.wakeUps().awaited(sql, Gate.OPEN))) {
      boolean more = !queues.containsKey(signal.substring(Gate.OPEN.length()));
      while (more) {
        more = store.db().write(sql -> store.wakeUps().give(sql, signal, PAGE)) == PAGE;
      }
    }
  }

  private Optional<Instant> tend(Instant now) {
    return queues.values().stream()
        .flatMap(queue -> queue.tend(now).stream())
        .min(Comparator.naturalOrder());
  }

  /** The steps that wait for one gate. */
  private final class Queue {
    private final Gate gate;
    private boolean draining;
    private List<Long> woken = List.of();
    private long lastProbe;
    private Instant probeRound = Instant.MIN;
    private boolean untriedFirst;

    Queue(Gate gate) {
      this.gate = gate;
    }

    Optional<Instant> tend(Instant now) {
      WakeUps wakeUps = store.wakeUps();
      Database db = store.db();
      if (gate.takeRecovery() || draining) {
        draining = db.write(sql -> wakeUps.give(sql, gate.upSignal(), PAGE)) == PAGE;
      }
      Optional<Instant> next = release(now);
      return draining ? Optional.of(now) : next;
    }

    private Optional<Instant> release(Instant now) {
      WakeUps wakeUps = store.wakeUps();
      Database db = store.db();
      GateState state = gate.state();
      if (now.isBefore(state.pausedUntil())) {
        return Optional.of(state.pausedUntil());
      }
      if (state.downCause() != null && now.isBefore(state.probeAt())) {
        return Optional.of(state.probeAt());
      }
      int room = Math.min(PAGE, gate.room(now));
      if (room == 0) {
        return gate.nextRoom(now);
      }
      if (db.read(sql -> wakeUps.awaiting(sql, gate.openSignal(), 0, 1)).isEmpty()) {
        return Optional.empty();
      }
      // Steps that were woken and are not claimed yet will use some of the gate's room. A probe
      // counts even after it is claimed, or a second probe would race it for the one call.
      boolean down = state.downCause() != null;
      boolean sameRound = down && state.probeAt().equals(probeRound);
      woken =
          db.read(
              sql -> PendingStep.woken(sql, woken, now.minus(ON_ITS_WAY), store.now(), sameRound));
      int free = (down ? 1 : room) - woken.size();
      if (free > 0) {
        List<Long> chosen =
            db.read(
                sql ->
                    down
                        ? probe(sql, wakeUps, state.probeAt())
                        : wakeUps.awaiting(sql, gate.openSignal(), 0, free));
        db.change(sql -> wakeUps.wake(sql, gate.openSignal(), chosen));
        woken = Stream.concat(woken.stream(), chosen.stream()).toList();
      }
      return Optional.of(now);
    }

    /**
     * Picks the step that probes a destination which is down. Rounds alternate between the newest
     * untried step and the next of all waiting steps, so that no bad record keeps the gate shut.
     */
    private List<Long> probe(Sql sql, WakeUps wakeUps, Instant round) {
      if (!round.equals(probeRound)) {
        probeRound = round;
        untriedFirst = !untriedFirst;
      }
      List<Long> untried = untriedFirst ? wakeUps.newestUntried(sql, gate.openSignal()) : List.of();
      if (!untried.isEmpty()) {
        return untried;
      }
      List<Long> next = wakeUps.awaiting(sql, gate.openSignal(), lastProbe, 1);
      if (next.isEmpty()) {
        next = wakeUps.awaiting(sql, gate.openSignal(), 0, 1);
      }
      lastProbe = next.isEmpty() ? 0 : next.get(0);
      return next;
    }
  }
}
