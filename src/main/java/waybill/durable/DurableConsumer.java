package waybill.durable;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.ClaimFeed;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.RunDeadlines;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.AttemptLimits;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.AttemptReport;
import waybill.durable.queue.Claim;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.StepStore;
import waybill.durable.queue.Store;
import waybill.durable.queue.Turns;

/** Runs its route on each claim that its {@link ClaimFeed} brings, and stores the outcome. */
final class DurableConsumer extends DefaultConsumer {
  private static final Logger LOG = Logger.getLogger(DurableConsumer.class);

  /** A claim that waited this long is given back: its run may have been paused or cancelled. */
  private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Inputs past this size take turns, so that a small heap holds the largest mail. */
  private static final int LARGE_BODY = 1 << 20;

  private final Dispatcher dispatcher;
  private final StepOptions options;
  private final ClaimFeed feed;
  private final ThreadPoolExecutor workers;

  DurableConsumer(Endpoint endpoint, Processor route, Dispatcher dispatcher, StepOptions options) {
    super(endpoint, route);
    this.dispatcher = dispatcher;
    this.options = options;
    int size = options.concurrentConsumers();
    this.feed = new ClaimFeed(dispatcher, options, this::isWorking, this::begin);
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

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    dispatcher.register(feed);
  }

  /** Camel goes on to wait for attempts under way; claims that have not begun are given back. */
  @Override
  protected void doStop() throws Exception {
    dispatcher.unregister(feed);
    super.doStop();
  }

  private boolean isWorking() {
    return isStarted() && dispatcher.isRunning();
  }

  private void begin(Claim claim) {
    long claimedAt = System.nanoTime();
    workers.execute(() -> work(claim, claimedAt));
  }

  private void work(Claim claim, long claimedAt) {
    long start = System.nanoTime();
    MDC.put("run", claim.runId());
    try {
      if (!isWorking() || start - claimedAt > STALE_NANOS) {
        end(claim, AttemptReport.untried(claim, dispatcher.store().now()), null);
        return;
      }
      dispatcher.turns().enter(claim);
      if (claim.crashes() == 0 && System.nanoTime() - claimedAt > 2 * STALE_NANOS) {
        dispatcher.turns().leave(claim);
        end(claim, AttemptReport.untried(claim, dispatcher.store().now()), null);
      } else if (claim.inputSize() > LARGE_BODY) {
        dispatcher.withLargeBody(() -> attempt(claim));
      } else {
        attempt(claim);
      }
    } finally {
      MDC.remove("run");
      feed.workerFreed(System.nanoTime() - start);
    }
  }

  /** Returns when the route has ended, or when Camel has taken the exchange for a redelivery. */
  private void attempt(Claim claim) {
    Store store = dispatcher.store();
    Attempt attempt = new Attempt(claim, dispatcher);
    Exchange exchange = getEndpoint().createExchange();
    AtomicBoolean ended = new AtomicBoolean();
    AsyncCallback callback =
        sync -> {
          if (ended.compareAndSet(false, true)) {
            finish(attempt, exchange);
          }
        };
    try {
      if (claim.crashes() > 0) {
        LOG.infof(
            "The step %s was under way when Waybill stopped, so it is tried alone", claim.step());
        store.db().change(sql -> store.leases().beginSuspect(sql, claim));
      }
      if (claim.inputSize() > AttemptLimits.LARGE_FILE) {
        attempt.limits().awaitLargeFileTurn();
      }
      if (prepare(attempt, exchange)) {
        getAsyncProcessor().process(exchange, callback);
      } else {
        callback.done(true);
      }
    } catch (RuntimeException | Error e) {
      exchange.setException(e);
      callback.done(true);
    }
  }

  /**
   * Gives the exchange its input, whose stored bytes are let go before the route runs. False if the
   * route must not run.
   */
  private boolean prepare(Attempt attempt, Exchange exchange) {
    Claim claim = attempt.claim();
    Store store = dispatcher.store();
    Payload payload = claim.payload();
    if (payload == null) {
      payload = store.db().read(sql -> store.steps().payload(sql, claim.stepId()));
    }
    ExchangePayloads.restore(exchange, payload, claim.origin());
    attempt.attachTo(exchange);
    if (options.undo() != null) {
      attempt.keepVariablesForUndo(exchange);
    }
    new RunDeadlines(dispatcher).require(claim, store.now());
    return mayBegin(attempt, exchange, payload);
  }

  /**
   * False if the step must wait for its turn, or was handed off before its flow collected and is
   * now an item.
   */
  private boolean mayBegin(Attempt attempt, Exchange exchange, Payload input) {
    Claim claim = attempt.claim();
    Store store = dispatcher.store();
    if (!claim.step().equals(claim.flow())) {
      boolean isItem = options.collect() != null && claim.isFirst() && !claim.undoing();
      if (isItem) {
        attempt.handOff(exchange, new NewStep(claim.step(), input));
      }
      return !isItem;
    } else if (options.orderBy() == null
        || store.db().read(sql -> StepStore.wasHandedOff(sql, claim.stepId()))) {
      return true;
    }
    // A run has no turn yet if it was held or corrected, or is older than the option.
    String line = dispatcher.lineOf(claim.flow(), input, claim.origin()).orElseThrow();
    Predicate<Sql> takeTurn = sql -> new Turns(store.wakeUps()).take(sql, line, claim.runId());
    boolean hasTurn =
        store.db().read(sql -> Turns.heldBy(sql, claim.runId())).contains(line)
            || store.db().write(takeTurn::test);
    if (!hasTurn) {
      attempt.await(exchange, line, null, takeTurn);
    }
    return hasTurn;
  }

  private void finish(Attempt attempt, Exchange exchange) {
    Claim claim = attempt.claim();
    AttemptReport report;
    MDC.put("run", claim.runId());
    try {
      report = attempt.end(exchange);
    } catch (RuntimeException | Error e) {
      report = attempt.failed(e);
    }
    dispatcher.count(claim.step(), report.outcome());
    end(claim, report, attempt);
    // The outcome is queued first, so it is on disk before the next suspect begins.
    dispatcher.turns().leave(claim);
    MDC.remove("run");
  }

  /**
   * Stores the report. If the database refuses it, stores that as the attempt's failure; if that
   * fails too, the lease runs out. No worker does this, as all may be waiting for the attempt's
   * turn with large files.
   */
  private void end(Claim claim, AttemptReport report, @Nullable Attempt attempt) {
    var unused =
        submit(claim, report)
            .exceptionallyComposeAsync(
                failure ->
                    attempt == null
                            || (failure instanceof DatabaseException refusal && refusal.isOutage())
                        ? CompletableFuture.failedFuture(failure)
                        : submit(claim, attempt.failed(failure)))
            .whenComplete(
                (stored, failure) -> {
                  if (failure != null || !stored) {
                    LOG.warnf(
                        "Run %d, step %s: the attempt's outcome was not stored (%s)",
                        claim.runId(),
                        claim.step(),
                        failure == null ? "its lease had passed" : Causes.describe(failure));
                  }
                  Optional.ofNullable(attempt).ifPresent(ended -> ended.limits().release());
                  feed.finished(claim);
                });
  }

  private CompletableFuture<Boolean> submit(Claim claim, AttemptReport report) {
    return dispatcher.store().queue().end(claim, report, workers.getQueue().isEmpty());
  }
}
