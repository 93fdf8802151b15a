package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A database. A write is on disk when it is reported done. */
public final class Database implements AutoCloseable {
  private static final long PROBE_SECONDS = 2;

  private record Connections(ConnectionPool pool, GroupCommit writer) {}

  private final DatabaseEngine engine;
  private volatile @Nullable Connections connections;
  private volatile boolean isNew;
  private CompletableFuture<Boolean> probe = CompletableFuture.completedFuture(false);

  /** Touches nothing until {@link #open()}, so that wrong settings leave no trace. */
  public Database(DatabaseEngine engine) {
    this.engine = engine;
  }

  public static Database open(DatabaseEngine engine) {
    return open(engine, Schema.whole());
  }

  public static Database open(DatabaseEngine engine, Schema schema) {
    Database db = new Database(engine);
    db.open(schema);
    return db;
  }

  /** Connects, and brings the tables up to date. */
  public void open() {
    open(Schema.whole());
  }

  private void open(Schema schema) {
    try {
      ConnectionPool pool = new ConnectionPool(engine);
      try {
        isNew = schema.migrate(pool.source(), engine);
        pool.lend(
            connection -> {
              engine.sync(connection);
              return true;
            });
      } catch (DatabaseException e) {
        pool.close();
        throw e;
      }
      connections = new Connections(pool, new GroupCommit(pool, engine));
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  private Connections connections() {
    return requireNonNull(connections, "the database is not open yet");
  }

  /** Whether other processes may write to the same tables. */
  public boolean shared() {
    return engine.shared();
  }

  Connection connectionForRoute() throws SQLException {
    Connection connection = connections().pool().forRoute();
    return shared()
        ? connection
        : RouteConnections.takingTurns(connection, connections().writer().turn(), engine);
  }

  /** Whether the database answers within two seconds, and its writes go through. */
  public boolean isAvailable() {
    return !connections().writer().isStalled()
        && probe().copy().completeOnTimeout(false, PROBE_SECONDS, TimeUnit.SECONDS).join();
  }

  /** Callers share a probe that is under way, so a silent database blocks only one thread. */
  private synchronized CompletableFuture<Boolean> probe() {
    if (probe.isDone()) {
      probe = CompletableFuture.supplyAsync(this::answers);
    }
    return probe;
  }

  private boolean answers() {
    try {
      return connections().writer().isHealthy()
          ? read(sql -> sql.exists("select 1"))
          : write(sql -> sql.update("update alert_state set id = id") > 0);
    } catch (DatabaseException e) {
      return false;
    }
  }

  /** When the writer began what it is doing, as System.nanoTime. Nothing while it is idle. */
  Optional<Long> writingSince() {
    return Optional.ofNullable(connections().writer().writingSince());
  }

  /** Whether this process has made its tables. */
  public boolean isNew() {
    return isNew;
  }

  public DatabaseEngine engine() {
    return engine;
  }

  public <T> T read(Function<Sql, T> query) {
    return connections()
        .pool()
        .lend(
            connection -> {
              try (Sql sql = new Sql(connection, engine.shared())) {
                return query.apply(sql);
              }
            });
  }

  /**
   * Queues one all-or-nothing write. The work may run more than once, so it must touch nothing but
   * the database. It runs on the writing thread, so neither the work nor a stage that depends on
   * the returned future may block.
   */
  public <T> CompletableFuture<T> submit(Function<Sql, T> work) {
    return submit((sql, one) -> List.of(work.apply(sql)), work);
  }

  /** Queues one item of a batch, which shares its statements with the other items of its group. */
  public <I, O> CompletableFuture<O> submit(BatchedWork<I, O> batch, I item) {
    return submit(batch, item, true);
  }

  /** An item that is not urgent may wait a moment, so that its commit has more to share. */
  public <I, O> CompletableFuture<O> submit(BatchedWork<I, O> batch, I item, boolean urgent) {
    return connections().writer().submit(batch, item, urgent);
  }

  /** Like {@link #submit}, and waits until the write is on disk. */
  public <T> T write(Function<Sql, T> work) {
    return await(submit(work));
  }

  /** Queues one item of a batch, and waits until it is on disk. */
  public <I, O> O write(BatchedWork<I, O> batch, I item) {
    return await(submit(batch, item));
  }

  /** Waits for a write, and throws what it has thrown. */
  public static <T> T await(CompletableFuture<T> written) {
    try {
      return written.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /** Like {@link #write}, for work without a result. */
  public void change(Consumer<Sql> work) {
    write(
        sql -> {
          work.accept(sql);
          return true;
        });
  }

  @Override
  public void close() {
    Connections open = connections;
    if (open != null) {
      open.writer().close();
      open.pool().close();
    }
  }
}
