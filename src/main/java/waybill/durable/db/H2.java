package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.h2.api.ErrorCode;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Settings;

/** The embedded database: one file in a folder that only its owner can read. */
public final class H2 implements DatabaseEngine {
  private static final int SPARE_USAGES = 1000;

  private final DataFolder folder;
  private final FileCompaction compaction = new FileCompaction();

  /** Held by a backup and by compaction, so that no chunk moves while the file is copied. */
  private final Lock layout = new ReentrantLock();

  private volatile long synced;
  private volatile org.h2.engine.@Nullable Database opened;

  /** The {@code retry:} file system reopens a file that an interrupted reader closed. */
  public H2(Path folder) {
    this(folder, "retry:");
  }

  H2(Path folder, String fileSystem) {
    this.folder =
        new DataFolder(folder.toAbsolutePath().normalize(), OrderedFiles.register() + fileSystem);
  }

  public static H2 from(Settings settings) {
    // A semicolon would end the JDBC URL.
    return new H2(
        settings
            .parsed(
                "data-dir", "a folder", text -> Path.of(Settings.check(!text.contains(";"), text)))
            .orElse(Path.of("data")));
  }

  public boolean isInside(Path other) {
    return folder.path().startsWith(other.toAbsolutePath());
  }

  Path file() {
    return folder.file();
  }

  @Override
  public String probe() throws IOException {
    Path existing = file();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (!Files.isWritable(existing) || Files.isRegularFile(existing) != existing.equals(file())) {
      throw new IOException("this user cannot write a database to " + existing);
    }
    return this + ", with " + (Files.getFileStore(existing).getUsableSpace() >> 20) + " MB free";
  }

  /** Writes a zip file of the database, as it is at one moment, into the data folder. */
  public Path backUp(Database db) throws IOException {
    Path zip = Files.createTempFile(folder.path(), "backup", ".zip");
    layout.lock();
    try (Connection connection = db.connectionForRoute();
        ZipOutputStream out =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(zip)))) {
      out.putNextEntry(new ZipEntry(DataFolder.MARK));
      out.write(DataFolder.markOf(synced));
      out.putNextEntry(new ZipEntry(DataFolder.RESTORED));
      storeOf(connection).getFileStore().backup(out);
      return zip;
    } catch (SQLException | IOException | MVStoreException e) {
      Files.delete(zip);
      throw new DatabaseException("The backup failed: " + e.getMessage());
    } finally {
      layout.unlock();
    }
  }

  /**
   * Keeps compaction away until the result is closed. It would drop chunks that a lazy query has
   * yet to read.
   */
  Closeable keepLayout() {
    layout.lock();
    return layout::unlock;
  }

  /** Renames the file, so that it is not used again. */
  void retire() throws IOException {
    Files.move(file(), file().resolveSibling("waybill.moved.mv.db"));
    folder.removeMarks();
  }

  /** WRITE_DELAY=0 writes each commit at once, and only from the committing thread. */
  @Override
  public String url() {
    return "jdbc:h2:"
        + folder.fileSystem()
        + folder.path().resolve("waybill")
        + ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE;DATABASE_TO_LOWER=TRUE;QUERY_CACHE_SIZE=128"
        + ";LOCK_TIMEOUT=10000;TRACE_LEVEL_FILE=0;OPTIMIZE_REUSE_RESULTS=FALSE;MAX_COMPACT_TIME=0";
  }

  @Override
  public Connection connectFirst() throws SQLException {
    try (var unused = OrderedFiles.allowOpening()) {
      folder.prepare();
      Connection first = DatabaseEngine.super.connectFirst();
      FileCompaction.configure(storeOf(first));
      opened = sessionOf(first).getDatabase();
      return first;
    }
  }

  @Override
  public <T> Optional<T> peek(Function<Sql, T> query) throws SQLException {
    if (!Files.exists(file())) {
      return Optional.empty();
    }
    String readOnly =
        "jdbc:h2:"
            + folder.path().resolve("waybill")
            + ";ACCESS_MODE_DATA=r;DATABASE_TO_LOWER=TRUE;TRACE_LEVEL_FILE=0";
    try (Connection connection = DriverManager.getConnection(readOnly, username(), password());
        Sql sql = new Sql(connection, false)) {
      return Optional.of(query.apply(sql));
    }
  }

  /** Whether {@link #peek} has failed because a running Waybill has the file. */
  public static boolean isInUse(SQLException failure) {
    return failure.getErrorCode() == ErrorCode.DATABASE_ALREADY_OPEN_1;
  }

  @Override
  public synchronized void closeAfter(Throwable failure) {
    org.h2.engine.Database database = opened;
    if (database != null && (isClosedByFailure() || isOfFile(failure))) {
      opened = null;
      // On a failed store, H2 may release a transaction's version twice. With its count below zero,
      // every later statement would spin for ever in this very method.
      for (int spare = 0; spare < SPARE_USAGES; spare++) {
        database.getStore().getMvStore().registerVersionUsage();
      }
      database.shutdownImmediately();
    }
  }

  /** A closed channel is that of a store which has failed earlier. */
  private static boolean isOfFile(Throwable failure) {
    return failure instanceof MVStoreException
        ? failure.getCause() instanceof IOException cause
            && !(cause instanceof ClosedChannelException)
        : failure.getCause() != null && isOfFile(failure.getCause());
  }

  @Override
  public boolean isClosedByFailure() {
    org.h2.engine.Database database = opened;
    return database == null || database.isClosing() || database.getStore().getMvStore().isClosed();
  }

  /** Whether the file is a backup, or has lost commits, and the database does not say so yet. */
  public boolean wasRestored() {
    return Files.exists(folder.restoredFile());
  }

  /** Called once the database has noted its restore. */
  public void restoreNoted() {
    try {
      Files.deleteIfExists(folder.restoredFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path folder() {
    return folder.path();
  }

  /** Forces the file to disk and updates the mark, because an H2 commit never calls fsync. */
  @Override
  public void sync(Connection connection) throws SQLException {
    long version = storeOf(connection).getCurrentVersion();
    try (PreparedStatement checkpoint = connection.prepareStatement("checkpoint sync")) {
      checkpoint.execute();
      if (version != synced) {
        folder.mark(version);
        synced = version;
      }
    } catch (IOException e) {
      throw new SQLException(e);
    }
  }

  @Override
  public boolean tidy(Connection connection, boolean idle) throws SQLException {
    if (!layout.tryLock()) {
      return false;
    }
    try {
      return compaction.step(storeOf(connection), idle);
    } finally {
      layout.unlock();
    }
  }

  private static MVStore storeOf(Connection connection) throws SQLException {
    return sessionOf(connection).getDatabase().getStore().getMvStore();
  }

  static SessionLocal sessionOf(Connection connection) throws SQLException {
    SessionLocal session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
    if (session == null || session.isClosed()) {
      throw new SQLException("the database is closed");
    }
    return session;
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
