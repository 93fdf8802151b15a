package waybill.durable;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;
import waybill.store.Claim;
import waybill.store.Payload;
import waybill.store.Report;
import waybill.store.Sql;
import waybill.store.Store;
import waybill.store.Undo;

/** Claims the due steps of one name and runs its route on each. */
final class DurableConsumer extends DefaultConsumer {
  private static final Logger LOG = Logger.getLogger(DurableConsumer.class);

  /** A claim that waited this long is given back: its run may have been paused or cancelled. */
  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Bodies past this size take turns, so that a small heap holds the largest mail. */
  private static final int LARGE_BODY = 1 << 20;

  private final Dispatcher dispatcher;
  private final StepOptions options;
  private final Appetite appetite;
  private final ThreadPoolExecutor workers;
  private Instant nextLook = Instant.MIN;
  private boolean claiming;

  DurableConsumer(Endpoint endpoint, Processor route, Dispatcher dispatcher, StepOptions options) {
    super(endpoint, route);
    this.dispatcher = dispatcher;
    this.options = options;
    int size = options.concurrentConsumers();
    this.appetite = new Appetite(size);
    // Idle workers end by themselves, so the pool is never shut down and the route can restart.
    this.workers =
        new ThreadPoolExecutor(
            size,
            size,
            3,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new CamelThreadFactory("#name#-#counter#", options.name(), true));
    workers.allowCoreThreadTimeOut(true);
  }

  StepOptions options() {
    return options;
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    dispatcher.register(this);
  }

  /** Camel goes on to wait for attempts under way; claims that have not begun are given back. */
  @Override
  protected void doStop() throws Exception {
    dispatcher.unregister(this);
    super.doStop();
  }

  /** Notes that a step may be due, and claims it if there is room. */
  void look() {
    lookAt(Instant.MIN);
    pump();
  }

  synchronized void lookAt(Instant time) {
    if (time.isBefore(nextLook)) {
      nextLook = time;
    }
  }

  synchronized Instant nextLook() {
    return nextLook;
  }

  void pump() {
    int wanted;
    Store store = dispatcher.store();
    synchronized (this) {
      wanted = appetite.wanted();
      if (claiming || wanted == 0 || !isWorking() || nextLook.isAfter(store.now())) {
        return;
      }
      claiming = true;
      nextLook = Instant.MAX;
    }
    long askedAt = System.nanoTime();
    var unused =
        store
            .db()
            .submit(
                sql ->
                    new Batch(
                        claim(sql, store, wanted),
                        store.claims().nextDue(sql, options.name()).orElse(Instant.MAX)))
            .whenComplete(
                (batch, failure) ->
                    begin(
                        failure == null ? batch : new Batch(List.of(), store.now().plusSeconds(1)),
                        askedAt));
  }

  private List<Claim> claim(Sql sql, Store store, int most) {
    List<Claim> claims = store.claims().claim(sql, options.name(), most, Dispatcher.LEASE);
    Undo undo = options.undo();
    if (undo != null) {
      claims.stream()
          .filter(claim -> !claim.undoing())
          .forEach(claim -> store.undos().push(sql, claim.runId(), claim.stepId(), undo));
    }
    return claims;
  }

  private record Batch(List<Claim> claims, Instant nextDue) {}

  private boolean isWorking() {
    return isStarted() && dispatcher.isRunning();
  }

  private void begin(Batch batch, long askedAt) {
    synchronized (this) {
      claiming = false;
      appetite.claimed(batch.claims().size());
      lookAt(batch.nextDue());
    }
    long claimedAt = System.nanoTime();
    for (Claim claim : batch.claims()) {
      dispatcher.leases().hold(claim, askedAt);
      workers.execute(() -> work(claim, claimedAt));
    }
    pump();
    dispatcher.wakeAt(batch.nextDue());
  }

  private void work(Claim claim, long claimedAt) {
    long start = System.nanoTime();
    MDC.put("run", claim.runId());
    try {
      if (!isWorking() || start - claimedAt > STALE_NANOS) {
        end(claim, sql -> dispatcher.store().completions().release(sql, claim));
      } else if (claim.bodySize() > LARGE_BODY) {
        dispatcher.withLargeBody(() -> attempt(claim));
      } else {
        attempt(claim);
      }
    } finally {
      MDC.remove("run");
      synchronized (this) {
        appetite.workerFreed(System.nanoTime() - start);
      }
      pump();
    }
  }

  /** Returns when the route has ended, or when Camel has taken the exchange for a redelivery. */
  private void attempt(Claim claim) {
    Store store = dispatcher.store();
    Attempt attempt = new Attempt(claim, store.now(), () -> dispatcher.leases().isCurrent(claim));
    Exchange exchange = getEndpoint().createExchange();
    AtomicBoolean ended = new AtomicBoolean();
    AsyncCallback callback =
        sync -> {
          if (ended.compareAndSet(false, true)) {
            finish(attempt, exchange);
          }
        };
    try {
      Payload payload = claim.payload();
      if (payload == null) {
        payload = store.db().read(sql -> store.steps().payload(sql, claim.stepId()));
      }
      Payloads.restore(exchange, payload, claim.origin());
      attempt.attachTo(exchange);
      if (new Deadlines(dispatcher).passed(claim, store.now())) {
        throw new GiveUp(Deadlines.CAUSE);
      }
      getAsyncProcessor().process(exchange, callback);
    } catch (RuntimeException | Error e) {
      exchange.setException(e);
      callback.done(true);
    }
  }

  private void finish(Attempt attempt, Exchange exchange) {
    Store store = dispatcher.store();
    Claim claim = attempt.claim();
    if (options.undo() != null) {
      String variables = Payloads.variables(exchange);
      attempt.withOutcome(sql -> store.undos().learn(sql, claim.stepId(), variables));
    }
    Report report = attempt.end(exchange, dispatcher.verdicts());
    dispatcher.count(claim.step(), report.outcome());
    end(claim, sql -> store.completions().complete(sql, claim, report));
  }

  private void end(Claim claim, Function<Sql, Boolean> completion) {
    var unused =
        dispatcher
            .store()
            .db()
            .submit(completion)
            .whenComplete(
                (committed, failure) -> {
                  if (failure != null || !committed) {
                    LOG.warnf(
                        "Run %d, step %s: the attempt's outcome was not stored (%s)",
                        claim.runId(),
                        claim.step(),
                        failure == null ? "its lease had passed" : failure.getMessage());
                  }
                  dispatcher.leases().drop(claim);
                  synchronized (this) {
                    appetite.finished();
                  }
                  pump();
                });
  }
}
