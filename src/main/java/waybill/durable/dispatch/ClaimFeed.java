package waybill.durable.dispatch;

import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import waybill.durable.queue.Claim;
import waybill.durable.queue.StepClaimer;
import waybill.durable.queue.Store;

/** Keeps one step's workers supplied with claims. */
public final class ClaimFeed {
  private final Dispatcher dispatcher;
  private final StepOptions options;
  private final BooleanSupplier working;
  private final Consumer<Claim> workers;
  private final PrefetchLimit prefetch;
  private Instant nextPoll = Instant.MIN;
  private boolean claiming;

  public ClaimFeed(
      Dispatcher dispatcher,
      StepOptions options,
      BooleanSupplier working,
      Consumer<Claim> workers) {
    this.dispatcher = dispatcher;
    this.options = options;
    this.working = working;
    this.workers = workers;
    this.prefetch = new PrefetchLimit(options.concurrentConsumers());
  }

  StepOptions options() {
    return options;
  }

  /** Notes that a step may be due, and claims it if there is room. */
  void poll() {
    pollAt(Instant.MIN);
    pump();
  }

  synchronized void pollAt(Instant time) {
    if (time.isBefore(nextPoll)) {
      nextPoll = time;
    }
  }

  synchronized Instant nextPoll() {
    return nextPoll;
  }

  void pump() {
    int wanted;
    Store store = dispatcher.store();
    synchronized (this) {
      wanted = prefetch.wanted();
      if (claiming || wanted == 0 || !working.getAsBoolean() || nextPoll.isAfter(store.now())) {
        return;
      }
      claiming = true;
      nextPoll = Instant.MAX;
    }
    long askedAt = System.nanoTime();
    var unused =
        store
            .queue()
            .claim(new StepClaimer.Demand(options.name(), wanted, Dispatcher.LEASE, options.undo()))
            .exceptionally(failure -> new StepClaimer.Taken(List.of(), store.now().plusSeconds(1)))
            .thenAccept(batch -> claimed(batch, askedAt));
  }

  private void claimed(StepClaimer.Taken batch, long askedAt) {
    synchronized (this) {
      claiming = false;

      prefetch.claimed(batch.claims().size());
      pollAt(batch.nextDue());
    }
    batch.claims().forEach(claim -> begin(claim, askedAt));
    pump();
    dispatcher.wakeAt(batch.nextDue());
  }

  private void begin(Claim claim, long askedAt) {
    dispatcher.leases().hold(claim, askedAt);
    workers.accept(claim);
  }

  /**
   * Notes that a worker is free again, and how long it worked. Its attempt may not have ended,
   * since Camel may hold it for a redelivery.
   */
  public void workerFreed(long nanos) {
    synchronized (this) {
      prefetch.workerFreed(nanos);
    }
    pump();
  }

  /** Releases the claim, once its outcome has been stored or storing it has failed. */
  public void finished(Claim claim) {
    dispatcher.leases().drop(claim);
    synchronized (this) {
      prefetch.finished();
    }
    pump();
  }
}
