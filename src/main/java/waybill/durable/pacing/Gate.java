package waybill.durable.pacing;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.camel.Exchange;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Backoff;
import waybill.base.ClockWatch;
import waybill.base.settings.Settings;
import waybill.durable.Blip;
import waybill.durable.TryAgain;
import waybill.durable.db.Database;
import waybill.durable.journal.Attempt;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Store;

/**
 * Decides whether a call to one destination may go now. A step that may not waits as a row, and is
 * woken by the {@link GateRegistry} when there is room.
 */
public final class Gate {
  static final String OPEN = "open:";

  private static final Logger LOG = Logger.getLogger(Gate.class);

  /** How soon this node hears that another has paused the gate, or found it down or up. */
  private static final long NEWS_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /**
   * A gate's settings.
   *
   * @param longestCall no call takes longer
   */
  public record Limits(@Nullable RateLimit rate, int concurrency, Duration longestCall) {
    public static Limits from(Settings group, int concurrency, Duration longestCall) {
      return new Limits(
          RateLimit.from(group).orElse(null),
          group.number("concurrency", concurrency, 1, 256),
          longestCall);
    }
  }

  /** What a gate lets through. */
  public interface Passage<T> {
    T make() throws InterruptedException;
  }

  /** The answer to a request to call. */
  private sealed interface Verdict {}

  /** The call may go, and must be followed by {@link #leave}. */
  private record Pass(@Nullable Long permit) implements Verdict {}

  /** The step must wait. */
  private record Refusal(AttemptOutcome.Wait outcome) implements Verdict {}

  private final String name;
  private final Limits limits;
  private final boolean probesEarly;
  private final Store store;
  private final Backoff backoff;
  private final Runnable bell;
  private final RatePermits permits;
  private final Semaphore slots;
  private volatile OutageDetector outages = new OutageDetector();
  private volatile @Nullable GateState known;
  private volatile long readAt;
  private final AtomicBoolean recovered = new AtomicBoolean();

  Gate(
      String name,
      Limits limits,
      boolean probesEarly,
      Store store,
      Backoff backoff,
      Runnable bell) {
    this.name = name;
    this.limits = limits;
    this.probesEarly = probesEarly;
    this.store = store;
    this.backoff = backoff;
    this.bell = bell;
    this.permits = new RatePermits(name);
    this.slots = new Semaphore(limits.concurrency(), true);
  }

  public String name() {
    return name;
  }

  /** The signal that steps wait for after this gate has turned them away. */
  String openSignal() {
    return OPEN + name;
  }

  /**
   * The signal that the destination is up again. It ends the back-off of steps that failed on it.
   */
  public String upSignal() {
    return "up:" + name;
  }

  /** Makes the call, or suspends the attempt and gives nothing. */
  public <T> Optional<T> through(Exchange exchange, Attempt attempt, Passage<T> call)
      throws InterruptedException {
    if (!slots.tryAcquire(2, TimeUnit.SECONDS)) {
      attempt.suspend(exchange, new AttemptOutcome.Wait(store.now(), null, null, false));
      return Optional.empty();
    }
    try {
      Verdict verdict = admit(attempt.claim(), store.now());
      if (verdict instanceof Refusal refusal) {
        attempt.suspend(exchange, refusal.outcome());
        return Optional.empty();
      }
      try {
        if (!attempt.isLeased()) {
          attempt.suspend(exchange, new AttemptOutcome.Wait(store.now(), null, null, false));
          return Optional.empty();
        }
        return Optional.of(call.make());
      } finally {
        leave((Pass) verdict);
      }
    } finally {
      slots.release();
    }
  }

  /** Has the step wait until the gate next lets one through. */
  public void turnAway(Exchange exchange, Attempt attempt) {
    attempt.suspend(exchange, refusal(state().downCause()).outcome());
  }

  /** What to throw for a failed call. Only a step's first attempt is worth a quick redelivery. */
  public TryAgain failure(Claim claim, CallHealth health, String cause) {
    if (health == CallHealth.ALIVE) {
      return new TryAgain(cause, null, null);
    }
    return claim.attempt() == 1
        ? new Blip(cause, upSignal())
        : new TryAgain(cause, upSignal(), null);
  }

  private Verdict admit(Claim claim, Instant now) {
    GateState state = state();
    if (now.isBefore(state.pausedUntil()) || room(now) == 0) {
      return refusal(state.downCause());
    }
    if (state.downCause() != null && !takeProbe(claim, state, now)) {
      return refusal(state.downCause());
    }
    RateLimit rate = limits.rate();
    if (rate == null) {
      return new Pass(null);
    }
    // Until the call ends, nobody knows when it arrived, so its permit is taken for the worst case.
    Instant freeAt = now.plus(limits.longestCall()).plus(rate.window());
    Optional<Long> permit = db().write(sql -> permits.take(sql, rate.calls(), now, freeAt));
    return permit.isPresent() ? new Pass(permit.get()) : refusal(null);
  }

  private Refusal refusal(@Nullable String cause) {
    return new Refusal(new AttemptOutcome.Wait(null, openSignal(), cause, false));
  }

  private boolean takeProbe(Claim claim, GateState seen, Instant now) {
    // A step may probe when it comes from a wait, as when the registry has woken it, but not when
    // its own back-off ends. New work may probe early, so that a good record is not delayed when
    // bad records only looked like an outage.
    boolean untried = probesEarly && claim.attempt() == 1 && claim.cause() == null;
    Predicate<GateState> due =
        state ->
            (claim.waited() && !now.isBefore(state.probeAt()))
                || (untried && !now.isBefore(state.probedAt().plus(backoff.first())));
    if (!due.test(seen)) {
      return false;
    }
    AtomicBoolean taken = new AtomicBoolean();
    change(
        state -> {
          taken.set(state.downCause() == null || due.test(state));
          return state.downCause() != null && taken.get()
              ? down(state, state.downCause(), now, state.probes() + 1)
              : state;
        });
    return taken.get();
  }

  private GateState down(GateState state, String cause, Instant now, int probes) {
    return new GateState(state.pausedUntil(), cause, now, now.plus(backoff.after(probes)), probes);
  }

  /** Ends a call. It arrived no later than now, so its permit is free one window from now. */
  private void leave(Pass pass) {
    RateLimit rate = limits.rate();
    Long permit = pass.permit();
    if (rate != null && permit != null) {
      Instant freeAt = store.now().plus(rate.window());
      var unused =
          db().submit(
                  sql -> {
                    permits.settle(sql, permit, freeAt);
                    sql.afterCommit(bell, bell);
                    return true;
                  });
    }
  }

  /** Stops all calls until then, as a Retry-After asks. */
  public void pause(Instant until) {
    change(state -> state.pausedAtLeastUntil(until));
  }

  /** Takes note of what a call says about the destination. */
  public void observe(Claim claim, CallHealth health, String cause) {
    boolean outage = outages.add(claim, health);
    boolean wasDown = isDown();
    Instant now = store.now();
    if (health == CallHealth.ALIVE) {
      if (wasDown) {
        LOG.infof("%s answers again", name);
        recovered.set(true);
        change(GateState::up);
      }
    } else if (outage && !wasDown) {
      LOG.warnf("%s is down, and will be probed until it answers: %s", name, cause);
      change(state -> down(state, cause, now, 1));
    } else if (wasDown && health == CallHealth.DOUBTFUL) {
      change(
          // The failure may be the record's fault, so the probes' back-off starts over.
          state -> state.downCause() == null ? state : down(state, cause, now, 1));
    }
  }

  /** Whether the destination has come back since this was last asked. */
  boolean takeRecovery() {
    return recovered.getAndSet(false);
  }

  /** How many calls the rate limit allows now. */
  int room(Instant now) {
    RateLimit rate = limits.rate();
    return rate == null
        ? Integer.MAX_VALUE
        : Math.max(0, rate.calls() - db().read(sql -> permits.inUse(sql, now)));
  }

  Optional<Instant> nextRoom(Instant now) {
    return db().read(sql -> permits.nextFree(sql, now));
  }

  /**
   * Begins from what the database holds. On an embedded one, no call of the previous process can
   * still be under way, so the permits that it left are shortened to one window from now.
   */
  void start() {
    known = null;
    outages = new OutageDetector();
    RateLimit rate = limits.rate();
    if (rate != null && !db().shared()) {
      db().change(sql -> permits.settleAll(sql, store.now().plus(rate.window())));
    }
  }

  /**
   * Keeps the pause, the next probe and the permits as far away as before the clock was set back.
   */
  void follow(ClockWatch.SetBack setBack) {
    change(state -> state.earlierBy(setBack.seconds()));
    RateLimit rate = limits.rate();
    if (rate != null) {
      db().change(
              sql ->
                  permits.settleAll(
                      sql, setBack.to().plus(limits.longestCall()).plus(rate.window())));
    }
  }

  /**
   * How a destination stands.
   *
   * @param state up, throttled or down
   * @param until when it is next called
   */
  public record Status(String state, @Nullable String cause, @Nullable Instant until) {}

  public Status status(Instant now) {
    GateState state = state();
    if (now.isBefore(state.pausedUntil())) {
      return new Status("throttled", "It asked for a pause.", state.pausedUntil());
    }
    if (state.downCause() != null) {
      return new Status("down", state.downCause() + ".", state.probeAt());
    }
    return room(now) == 0
        ? new Status("throttled", "At its rate limit.", nextRoom(now).orElse(null))
        : new Status("up", null, null);
  }

  public boolean isDown() {
    return state().downCause() != null;
  }

  /** The number of the latest probe of this outage. */
  public int probes() {
    return state().probes();
  }

  Limits limits() {
    return limits;
  }

  GateState state() {
    GateState state = known;
    return state == null || isStale() ? readState() : state;
  }

  private boolean isStale() {
    return db().shared() && System.nanoTime() - readAt > NEWS_NANOS;
  }

  private synchronized GateState readState() {
    GateState state = known;
    if (state == null || isStale()) {
      state = db().read(sql -> GateState.read(sql, name));
      known = state;
      readAt = System.nanoTime();
    }
    return state;
  }

  private synchronized void change(UnaryOperator<GateState> change) {
    known =
        db().write(
                sql -> {
                  GateState changed = change.apply(GateState.lock(sql, name));
                  changed.save(sql, name);
                  return changed;
                });
    bell.run();
  }

  private Database db() {
    return store.db();
  }
}
