package waybill.durable.dispatch;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jboss.logging.Logger;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.StepLeases;
import waybill.durable.queue.Store;

/** The claims that this process holds. It renews them, and recovers those that others dropped. */
public final class ClaimLeases {
  private static final Logger LOG = Logger.getLogger(ClaimLeases.class);

  private final Store store;
  private final RunEvents runEvents;

  /**
   * The claims by step id and token. The id alone is not enough, because a step that was given back
   * may be claimed again before its old claim is dropped here.
   */
  private final Map<List<Long>, Held> held = new ConcurrentHashMap<>();

  /** A claim, and the System.nanoTime from just before its lease was last taken or renewed. */
  private record Held(Claim claim, long askedAt) {}

  ClaimLeases(Store store, RunEvents runEvents) {
    this.store = store;
    this.runEvents = runEvents;
  }

  void hold(Claim claim, long askedAt) {
    held.put(key(claim), new Held(claim, askedAt));
  }

  void drop(Claim claim) {
    held.remove(key(claim));
  }

  boolean isEmpty() {
    return held.isEmpty();
  }

  private static List<Long> key(Claim claim) {
    return List.of(claim.stepId(), claim.token());
  }

  /** Whether the lease surely still runs. After a stall, another node may have the step. */
  public boolean isCurrent(Claim claim) {
    Held lease = held.get(key(claim));
    return !store.db().shared()
        || (lease != null
            && System.nanoTime() - lease.askedAt() < Dispatcher.LEASE.toNanos() * 4 / 5);
  }

  void renew() {
    long askedAt = System.nanoTime();
    withHeld((sql, claims) -> store.leases().renew(sql, claims, Dispatcher.LEASE))
        .forEach(claim -> held.replace(key(claim), new Held(claim, askedAt)));
  }

  /**
   * Gives back, at shutdown, the steps that did not finish in time. They count as interrupted,
   * because their calls may have had an effect.
   */
  void releaseAll() {
    withHeld(
        (sql, claims) ->
            claims.stream()
                .filter(claim -> store.leases().recover(sql, StepLeases.Abandoned.of(claim)))
                .toList());
  }

  /** Gives the claims for which the work succeeded. */
  private List<Claim> withHeld(BiFunction<Sql, List<Claim>, List<Claim>> work) {
    List<Claim> claims = held.values().stream().map(Held::claim).toList();
    return claims.isEmpty() ? claims : store.db().write(sql -> work.apply(sql, claims));
  }

  /**
   * Makes running steps due again if their lease is over. With {@code all}, does so for every
   * running step, for when no process that claimed one can still be alive.
   */
  void recover(boolean all) {
    Function<Sql, List<StepLeases.Abandoned>> find =
        sql ->
            PendingStep.names(sql).stream()
                .flatMap(name -> store.leases().abandoned(sql, name, all).stream())
                .toList();
    if (!store.db().read(find).isEmpty()) {
      store.db().change(sql -> find.apply(sql).forEach(step -> recover(sql, step)));
    }
  }

  private void recover(Sql sql, StepLeases.Abandoned step) {
    if (store.leases().recover(sql, step) && step.endsProcess()) {
      LOG.warnf("Run %d, step %s: %s", step.runId(), step.name(), StepLeases.ENDS_PROCESS);
      sql.list(
              "select flow, run_key, label, digest, received_at, caller, sender, subject, variables from step join run on run.id = run_id where step.id = ?",
              row ->
                  runEvents.of(
                      row.text("flow"),
                      step.name(),
                      RunOrigin.from(row),
                      StepLeases.ENDS_PROCESS,
                      () -> row.text("variables"),
                      step.runId()),
              step.stepId())
          .forEach(events -> store.starts().startAll(sql, events));
    }
  }
}
