package waybill.durable.journal;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.camel.Exchange;
import waybill.durable.Hold;
import waybill.durable.db.DatabaseException;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Payload;

/**
 * Stops an attempt that computes for too long, whose run is cancelled, or whose process is
 * stopping.
 */
public final class AttemptLimits {
  /**
   * The attempts that hold a larger input, download, table or hand-off take turns, so that a small
   * heap is enough.
   */
  public static final int LARGE_FILE = 2 << 20;

  /** An attempt that is shorter than this finishes, whatever becomes of its run. */
  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** Halts an attempt without a fault. Its step is due again at once. */
  static final class CalledOff extends RuntimeException {}

  private final Attempt attempt;
  private final Dispatcher dispatcher;
  private final ComputeBudget budget;
  private volatile long lookedAt = System.nanoTime();
  private boolean hasLargeFileTurn;
  private final Set<byte[]> handedBodies = Collections.newSetFromMap(new IdentityHashMap<>(2));
  private long handedBytes;

  AttemptLimits(Attempt attempt, Dispatcher dispatcher) {
    this.attempt = attempt;
    this.dispatcher = dispatcher;
    budget = new ComputeBudget(dispatcher.store().clock(), dispatcher.computeLimit());
  }

  /** Called now and then by work that may go on for ever. False if it has halted the attempt. */
  public boolean mayRepeat(Exchange exchange) {
    if (budget.isSpent()) {
      attempt.halt(
          exchange,
          new Hold(
              "the step %s has computed for more than %d s, the limit in waybill.compute-limit. A loop or a jq expression may be endless."
                  .formatted(attempt.claim().step(), dispatcher.computeLimit().toSeconds())));
      return false;
    }
    if (System.nanoTime() - lookedAt > LOOK_NANOS) {
      lookedAt = System.nanoTime();
      if (!dispatcher.isRunning() || isRunStopping()) {
        attempt.halt(exchange, new CalledOff());
        return false;
      }
    }
    return true;
  }

  /** Called before a call or a delay. False if it has halted the attempt. */
  boolean mayWait(Exchange exchange) {
    boolean running = dispatcher.isRunning();
    if (!running) {
      attempt.halt(exchange, new CalledOff());
    }
    return running;
  }

  /** Called after a call or a delay, whose time does not count. */
  void waited() {
    budget.resume();
  }

  /** Waits until no other attempt holds a large file. */
  public synchronized void awaitLargeFileTurn() {
    if (!hasLargeFileTurn) {
      dispatcher.largeFiles().acquireUninterruptibly();
      hasLargeFileTurn = true;
      waited();
    }
  }

  /**
   * Counts a hand-off's input, which stays in memory until the attempt ends. Holds the step if all
   * are too much. A body that several share counts once.
   */
  synchronized void handsOff(Payload input) {
    handedBytes +=
        input.variables().length()
            + (handedBodies.contains(input.body()) ? 0 : input.body().length);
    // Not a constant, which the native build would take from its own heap.
    long most = Runtime.getRuntime().maxMemory() / 3;
    if (handedBytes > most) {
      throw new Hold(
          "the step hands off more than %d MB, a third of the heap. Remove large variables before the hand-offs, or give Waybill more memory."
              .formatted(most >> 20));
    }
    handedBodies.add(input.body());
    if (handedBytes > LARGE_FILE) {
      awaitLargeFileTurn();
    }
  }

  /** Called once the attempt's outcome is stored, or cannot be. */
  public synchronized void release() {
    handedBodies.clear();
    if (hasLargeFileTurn) {
      hasLargeFileTurn = false;
      dispatcher.largeFiles().release();
    }
  }

  private boolean isRunStopping() {
    Claim claim = attempt.claim();
    try {
      return !claim.undoing()
          && dispatcher
              .store()
              .db()
              .read(
                  sql ->
                      sql.exists(
                          "select 1 from run where id = ? and state <> 'active'", claim.runId()));
    } catch (DatabaseException unknown) {
      return false;
    }
  }
}
