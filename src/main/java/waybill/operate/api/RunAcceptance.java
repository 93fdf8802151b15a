package waybill.operate.api;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import waybill.connect.callback.Callback;
import waybill.durable.db.Sql;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/**
 * A caller's request for a run, once it has passed the flow's check.
 *
 * @param asked the caller's key, which becomes the run's key unless the check chose another
 */
record RunAcceptance(Store store, RequestKey asked, NewRun run, Optional<URI> callback) {
  /** Gives the run once it is on disk. Fails with an {@link HttpProblem} if its key is reused. */
  CompletableFuture<KnownRun> start() {
    return store
        .queue()
        .start(run, this::storeWith)
        .thenApply(
            found -> {
              if (conflictsWith(found)) {
                throw RequestKey.reused();
              }
              return found;
            });
  }

  /** Whether the caller's key belongs to an existing run that was started with another body. */
  private boolean conflictsWith(KnownRun found) {
    return hasOwnKey() && !found.origin().digest().equals(asked.digest());
  }

  private boolean hasOwnKey() {
    return run.origin().key().equals(asked.name());
  }

  private void storeWith(Sql sql, KnownRun found) {
    if (!hasOwnKey()) {
      asked.remember(sql, found, run.origin().caller());
    }
    if (callback.isPresent() && !conflictsWith(found)) {
      Callback back = new Callback(found.id(), callback.get());
      RunOrigin origin =
          new RunOrigin(
              back.key(),
              "callback of " + asked.name(),
              Callback.digest(back.url()),
              run.origin().receivedAt(),
              run.origin().caller(),
              null,
              null);
      store.starts().startAll(sql, List.of(new NewRun(origin, back.step())));
    }
  }
}
