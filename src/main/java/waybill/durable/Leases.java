package waybill.durable;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import waybill.store.Claim;
import waybill.store.Claims;
import waybill.store.Sql;
import waybill.store.Steps;
import waybill.store.Store;

/** The claims that this process holds. It renews them, and recovers those that others dropped. */
final class Leases {
  private final Supplier<Store> store;
  private final Backoff backoff;

  /**
   * By step and token: a step that was given back may be claimed again before that is announced.
   */
  private final Map<List<Long>, Claim> held = new ConcurrentHashMap<>();

  Leases(Supplier<Store> store, Backoff backoff) {
    this.store = store;
    this.backoff = backoff;
  }

  void hold(Claim claim) {
    held.put(List.of(claim.stepId(), claim.token()), claim);
  }

  void drop(Claim claim) {
    held.remove(List.of(claim.stepId(), claim.token()));
  }

  void renew() {
    forEachHeld((sql, claim) -> store.get().claims().renew(sql, claim, Dispatcher.LEASE));
  }

  /** At shutdown: gives back what did not finish in time. */
  void releaseAll() {
    forEachHeld(store.get().completions()::release);
  }

  private void forEachHeld(BiConsumer<Sql, Claim> work) {
    List<Claim> claims = List.copyOf(held.values());
    if (!claims.isEmpty()) {
      store.get().db().change(sql -> claims.forEach(claim -> work.accept(sql, claim)));
    }
  }

  /** Recovers running steps whose lease is over; or all, when no holder can be left. */
  void recover(boolean all) {
    Store open = store.get();
    Function<Sql, List<Claims.Abandoned>> find =
        sql ->
            Steps.pendingNames(sql).stream()
                .flatMap(name -> open.claims().abandoned(sql, name, all).stream())
                .toList();
    if (!open.db().read(find).isEmpty()) {
      open.db()
          .change(
              sql ->
                  find.apply(sql)
                      .forEach(
                          step ->
                              open.claims().recover(sql, step, backoff.after(step.attempts()))));
    }
  }
}
