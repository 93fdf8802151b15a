package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import waybill.base.settings.Settings;

/** The embedded database: one file in a folder that only its owner can read. */
public final class H2 implements DatabaseEngine {
  private final DataFolder folder;
  private final FileCompaction compaction = new FileCompaction();

  /** Held by a backup and by compaction, so that no chunk moves while the file is copied. */
  private final Lock layout = new ReentrantLock();

  private volatile long synced;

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
      storeOf(connection).getFileStore().backup(out);
      return zip;
    } catch (SQLException | IOException | MVStoreException e) {
      Files.delete(zip);
      throw new DatabaseException("The backup failed: " + e.getMessage());
    } finally {
      layout.unlock();
    }
  }

  /** Renames the file, so that it is not used again. */
  void retire() throws IOException {
    Files.move(file(), file().resolveSibling("waybill.moved.mv.db"));
    Files.delete(folder.markFile());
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
    folder.prepare();
    Connection first = DatabaseEngine.super.connectFirst();
    FileCompaction.configure(storeOf(first));
    return first;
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
