package waybill.base;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;

/** The background duties, each on one thread that sleeps until it is needed. */
public final class BackgroundTasks implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(BackgroundTasks.class);
  private static final long LONGEST_SLEEP_MILLIS = 1000;
  private static final long SHORTEST_SLEEP_MILLIS = 10;

  /** One round of a duty. It is called at least once a second. */
  public interface Duty {
    /** Does one round, and gives the time of the next if that should come in less than a second. */
    Optional<Instant> tend(Instant now);
  }

  private final Clock clock;
  private final List<Loop> loops = new CopyOnWriteArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  public BackgroundTasks(Clock clock) {
    this.clock = clock;
  }

  /**
   * Adds a duty, and gives its bell: a callback that wakes the duty's thread for a round at once.
   */
  public Runnable add(String name, Duty duty) {
    Loop loop = new Loop(name, duty);
    loops.add(loop);
    return loop::ring;
  }

  /** Adds a duty that runs once in each period, as measured by the clock. */
  public void every(Duration period, String name, Runnable duty) {
    AtomicReference<Instant> next = new AtomicReference<>(Instant.MIN);
    add(
        name,
        now -> {
          Instant due = requireNonNull(next.get());
          if (!now.isBefore(due) || now.plus(period).isBefore(due)) { // the clock may be set back

            next.set(now.plus(period));
            duty.run();
          }
          return Optional.ofNullable(next.get());
        });
  }

  public void start() {
    loops.forEach(loop -> loop.thread.start());
  }

  /** Does a round of every duty on the caller's thread, as after a jump of the clock. */
  public void tendAll() {
    loops.forEach(Loop::round);
  }

  @Override
  public void close() {
    closed.countDown();
    loops.forEach(Loop::ring);
    try {
      for (Loop loop : loops) {
        loop.thread.join(2000);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Loop {
    private final Duty duty;
    private final Thread thread;
    private final Semaphore bell = new Semaphore(0);
    private String lastFailure = "";

    Loop(String name, Duty duty) {
      this.duty = duty;
      thread = new Thread(this::serve, "waybill-" + name);
      thread.setDaemon(true);
    }

    void ring() {
      bell.release();
    }

    private void serve() {
      try {
        while (closed.getCount() > 0) {
          bell.drainPermits();
          long sleep = round();
          // Bells that ring in quick succession share one round.
          if (bell.tryAcquire(sleep, TimeUnit.MILLISECONDS)
              && closed.await(SHORTEST_SLEEP_MILLIS / 5, TimeUnit.MILLISECONDS)) {
            return;
          }
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private synchronized long round() {
      try {
        Optional<Instant> next = duty.tend(clock.instant());
        lastFailure = "";
        Instant now = clock.instant();
        return next.filter(time -> time.isBefore(now.plusMillis(LONGEST_SLEEP_MILLIS)))
            .map(time -> time.isAfter(now) ? Duration.between(now, time).toMillis() + 1 : 0)
            .map(millis -> Math.max(SHORTEST_SLEEP_MILLIS, millis))
            .orElse(LONGEST_SLEEP_MILLIS);
      } catch (RuntimeException | Error e) {
        if (!e.toString().equals(lastFailure)) {
          LOG.errorf("%s failed and will go on trying: %s", thread.getName(), e);
        }
        lastFailure = e.toString();
        return LONGEST_SLEEP_MILLIS;
      }
    }
  }
}
