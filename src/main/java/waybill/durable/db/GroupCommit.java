package waybill.durable.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.h2.mvstore.MVStoreException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that writes. Whatever is submitted during a commit shares the next transaction and
 * its fsync, which is what makes full durability affordable.
 */
final class GroupCommit implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(GroupCommit.class);
  private static final int LARGEST_GROUP = 1000;

  /** How long a write that is not urgent waits for others to share its commit. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private static final int CONFLICT_RETRIES = 5;
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(3);

  private final ConnectionPool pool;
  private final DatabaseEngine engine;
  private final Queue<QueuedWrite<?, ?>> jobs = new ArrayDeque<>();
  private final Thread thread = new Thread(this::serve, "waybill-writer");
  private final Lock turn = new ReentrantLock(true);
  private boolean closed;
  private long dueAt;

  private volatile boolean healthy = true;
  private volatile @Nullable Long writingSince;

  GroupCommit(ConnectionPool pool, DatabaseEngine engine) {
    this.pool = pool;
    this.engine = engine;
    thread.setDaemon(true);

    thread.start();
  }

  synchronized <I, O> CompletableFuture<O> submit(BatchedWork<I, O> batch, I item, boolean urgent) {
    if (closed) {
      return CompletableFuture.failedFuture(new DatabaseException("The database is closed"));
    }
    QueuedWrite<I, O> job = new QueuedWrite<>(batch, item, new CompletableFuture<>());
    jobs.add(job);
    if (jobs.size() == 1) {
      dueAt = System.nanoTime() + PATIENCE_NANOS;
    }
    boolean due = urgent || jobs.size() >= LARGEST_GROUP;
    if (due) {
      dueAt = System.nanoTime();
    }
    if (due || jobs.size() == 1) {
      notifyAll();
    }
    return job.result();
  }

  /** The lock that the writer holds while it writes a group or compacts the file. */
  Lock turn() {
    return turn;
  }

  boolean isHealthy() {
    return healthy;
  }

  /** Whether the current transaction on a database server has taken more than three seconds. */
  boolean isStalled() {
    Long since = writingSince;
    return engine.shared() && since != null && System.nanoTime() - since > STALL_NANOS;
  }

  @Nullable Long writingSince() {
    return writingSince;
  }

  private void serve() {
    boolean tidying = false;
    for (List<QueuedWrite<?, ?>> group = take(false); group != null; group = take(tidying)) {
      turn.lock();
      try {
        if (!group.isEmpty()) {
          write(group, CONFLICT_RETRIES);
        }
        tidying = !engine.shared() && tidy(group.isEmpty());
      } finally {
        turn.unlock();
      }
    }
  }

  private boolean tidy(boolean idle) {
    writingSince = System.nanoTime();
    try {
      return pool.lend(connection -> engine.tidy(connection, idle));
    } catch (DatabaseException | MVStoreException e) {
      LOG.debugf("Compacting the database failed: %s", e.getMessage());
      return false;
    } catch (RuntimeException | Error e) {
      LOG.error("Compacting the database failed", e);
      return false;
    } finally {
      writingSince = null;
    }
  }

  /**
   * Takes the next group of jobs. If none is queued, waits for up to a second, or a millisecond
   * when in a hurry, and may then give an empty group. Gives null once the writer is closed and no
   * job is left.
   */
  @SuppressWarnings("WaitNotInLoop") // an early wake-up gives an empty group, which is harmless
  private synchronized @Nullable List<QueuedWrite<?, ?>> take(boolean hurry) {
    if (jobs.isEmpty() && closed) {
      return null;
    }
    try {
      if (jobs.isEmpty()) {
        wait(hurry ? 1 : 1000);
      }
      while (!jobs.isEmpty() && !closed && dueAt - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, dueAt - System.nanoTime());
      }
    } catch (InterruptedException e) {
      LOG.debug("The writer stops only when closed", e);
    }
    List<QueuedWrite<?, ?>> group = new ArrayList<>();
    while (!jobs.isEmpty() && group.size() < LARGEST_GROUP) {
      group.add(jobs.remove());
    }
    return group;
  }

  private void write(List<QueuedWrite<?, ?>> group, int retries) {
    try {
      writingSince = System.nanoTime();
      List<Runnable> announcements = pool.lend(connection -> commit(connection, group));
      writingSince = null;
      healthy = true;
      announcements.forEach(Runnable::run);
    } catch (RuntimeException | Error e) {
      writingSince = null;
      if (e instanceof DatabaseException store && store.isOutage()) {
        healthy = false;
        group.forEach(job -> job.result().completeExceptionally(e));
      } else if (group.size() > 1) { // one job's failure must not fail its neighbours
        write(group.subList(0, group.size() / 2), retries);
        write(group.subList(group.size() / 2, group.size()), retries);
      } else if (retries > 0 && e instanceof DatabaseException store && store.isConflict()) {
        write(group, retries - 1);
      } else {
        group.get(0).result().completeExceptionally(e);
      }
    }
  }

  /**
   * Commits the group, and gives the actions that complete its futures and call its listeners. None
   * of these actions throws.
   */
  private List<Runnable> commit(Connection connection, List<QueuedWrite<?, ?>> group)
      throws SQLException {
    List<Runnable> announcements = new ArrayList<>();
    try (Sql sql = new Sql(connection, engine.shared())) {
      connection.setAutoCommit(false);
      try {
        engine.begin(sql);
        announcements.addAll(QueuedWrite.runAll(sql, group));
        sql.commit();
      } catch (SQLException | RuntimeException | Error e) {
        engine.closeAfter(e);
        if (!engine.isClosedByFailure()
            && !(e instanceof DatabaseException failure && failure.isSilence())) {
          connection.rollback();
        }
        throw e;
      }

      engine.sync(connection);
      announcements.add(() -> announce(sql));
    }
    return announcements;
  }

  private static void announce(Sql sql) {
    try {
      sql.committed();
    } catch (RuntimeException | Error e) {
      LOG.error("An action after a commit failed", e);
    }
  }

  /** Finishes what was submitted, then stops. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try {
      thread.join(30_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
