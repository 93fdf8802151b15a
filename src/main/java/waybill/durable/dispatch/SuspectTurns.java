package waybill.durable.dispatch;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import waybill.durable.queue.Claim;

/**
 * Lets each step that was under way at a crash have the process to itself. If it is what ended the
 * process, the next crash then interrupts no other step's call.
 */
public final class SuspectTurns {
  /** Most suspects are sound, and some wait for a slow service, so a first turn is short. */
  private static final long FIRST_TURN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long LATER_TURN_NANOS = TimeUnit.MINUTES.toNanos(1);

  private int underWay;
  private int suspectsWaiting;
  private long lastBegunAt = System.nanoTime();
  private @Nullable Claim alone;
  private long aloneUntil;

  /** Waits until the claim's attempt may begin. {@link #leave} must follow. */
  public synchronized void enter(Claim claim) {
    if (claim.crashes() == 0) {
      while (suspectsWaiting > 0 || isTaken()) {
        pause();
      }
      lastBegunAt = System.nanoTime();
    } else {
      long turn = claim.crashes() == 1 ? FIRST_TURN_NANOS : LATER_TURN_NANOS;
      suspectsWaiting++;
      try {
        while (isTaken() || (underWay > 0 && System.nanoTime() - lastBegunAt < turn)) {
          pause();
        }
      } finally {
        suspectsWaiting--;
      }
      alone = claim;
      lastBegunAt = System.nanoTime();
      aloneUntil = lastBegunAt + turn;
    }
    underWay++;
  }

  public synchronized void leave(Claim claim) {
    underWay--;
    if (claim.equals(alone)) {
      alone = null;
    }
    notifyAll();
  }

  private boolean isTaken() {
    return alone != null && aloneUntil - System.nanoTime() > 0;
  }

  @SuppressWarnings("WaitNotInLoop") // its callers have the loops
  private void pause() {
    try {
      wait(100);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
