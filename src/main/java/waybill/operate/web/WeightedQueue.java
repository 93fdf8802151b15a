package waybill.operate.web;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A first-come, first-served queue of weighted work. The next piece begins as soon as its weight
 * fits into the capacity that is free.
 */
final class WeightedQueue {
  /** One piece of work. */
  static final class Turn {
    private final int weight;
    private final Runnable begin;
    private boolean begun;

    Turn(int weight, Runnable begin) {
      this.weight = weight;
      this.begin = begin;
    }
  }

  private final Set<Turn> waiting = new LinkedHashSet<>();
  private int free;

  WeightedQueue(int capacity) {
    free = capacity;
  }

  /** Gives a turn that has begun, or null if it would have to wait. */
  synchronized @Nullable Turn beginAtOnce(int weight) {
    if (!waiting.isEmpty() || weight > free) {
      return null;
    }
    Turn turn = new Turn(weight, () -> {});
    queue(turn);
    return turn;
  }

  /** Queues the turn. Its action runs under this object's lock, so it must not block. */
  synchronized void queue(Turn turn) {
    waiting.add(turn);
    admit();
  }

  /** Takes a turn out of the queue. False if it has begun. */
  synchronized boolean withdraw(Turn turn) {
    boolean waited = waiting.remove(turn);
    admit();
    return waited;
  }

  /** Ends a turn, whether or not it has begun. */
  synchronized void end(Turn turn) {
    free += turn.begun ? turn.weight : 0;
    turn.begun = false;
    withdraw(turn);
  }

  private void admit() {
    while (!waiting.isEmpty() && waiting.iterator().next().weight <= free) {
      Turn next = waiting.iterator().next();
      waiting.remove(next);
      free -= next.weight;
      next.begun = true;
      next.begin.run();
    }
  }
}
