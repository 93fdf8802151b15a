package waybill.durable.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.OptionalLong;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/**
 * The folder with the embedded database's file and its mark. The mark is a small file that holds
 * the newest version of the database that was reported as being on disk. It reveals lost commits,
 * because H2 silently opens a damaged file at the last version that is whole.
 *
 * @param fileSystem H2's prefix for the file's name
 */
record DataFolder(Path path, String fileSystem) {
  static final String MARK = "waybill.mark";

  /** An empty file that says that the database comes from a backup. Each backup has it. */
  static final String RESTORED = "waybill.restored";

  /**
   * Holds the database's version at its last opening. No backup replaces this file, so it reveals
   * the backups of earlier releases, which lack {@link #RESTORED}.
   */
  private static final String OPENED = "waybill.opened";

  /**
   * A key in the header of every database file that has had a mark. A file without the key is a
   * backup from an earlier release.
   */
  private static final String MARKED = "marked";

  Path file() {
    return path.resolve("waybill.mv.db");
  }

  Path markFile() {
    return path.resolve(MARK);
  }

  Path restoredFile() {
    return path.resolve(RESTORED);
  }

  void removeMarks() throws IOException {
    Files.delete(markFile());
    Files.deleteIfExists(path.resolve(OPENED));
  }

  /** Creates what is missing. Refuses a damaged database, and then changes nothing. */
  void prepare() {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path);
        keepPrivate(path, "rwx------");
      }
      OptionalLong mark = read(markFile());
      Found found = verify(mark);
      if ((mark.isPresent() && !found.marked)
          || (found.version > 0 && found.version < read(path.resolve(OPENED)).orElse(0))) {
        Files.write(
            restoredFile(), new byte[0], StandardOpenOption.CREATE, StandardOpenOption.SYNC);
      }
      if (!found.marked) {
        Files.deleteIfExists(markFile()); // a wrong one must not outlast the marking
      }
      long version = found.marked && found.closed ? found.version : settle();
      if (!found.marked) {
        keepPrivate(file(), "rw-------");
        mark(version);
      }
      Files.write(path.resolve(OPENED), markOf(version), StandardOpenOption.CREATE);
    } catch (IOException e) {
      throw new DatabaseException("waybill.data-dir: cannot create " + path + " (" + e + ")");
    } catch (MVStoreException e) {
      throw e.getErrorCode() == DataUtils.ERROR_FILE_LOCKED
          ? new DatabaseException(
              "Another Waybill process is using "
                  + this
                  + ". Stop it, or give this one its own waybill.data-dir.")
          : e.getErrorCode() == DataUtils.ERROR_WRITING_FAILED
              ? new DatabaseException(
                  "waybill.data-dir: cannot write to " + path + " (" + e.getCause() + ")")
              : damaged("cannot be read");
    }
  }

  /**
   * @param marked false for a new file, a backup without a mark, or a file whose mark was set to 0
   * @param closed no crash has left it open
   */
  private record Found(boolean marked, boolean closed, long version) {}

  /**
   * Checks the file against its mark, and throws if commits were lost. A mark of 0 skips the check.
   */
  private Found verify(OptionalLong mark) throws IOException {
    if (mark.equals(OptionalLong.of(0)) || (mark.isEmpty() && !Files.exists(file()))) {
      return new Found(false, false, 0);
    }
    if (!Files.exists(file()) || Files.size(file()) == 0) {
      throw damaged(Files.exists(file()) ? "is empty" : "is missing");
    }
    if (!Files.isWritable(file())) {
      throw new AccessDeniedException(file().toString());
    }
    try (MVStore store = builder().readOnly().open()) {
      Map<String, Object> header = store.getStoreHeader();
      boolean marked = header.containsKey(MARKED) && mark.isPresent();
      long expected =
          Math.max(DataUtils.readHexLong(header, "version", 0), marked ? mark.getAsLong() : 0);
      if (store.getCurrentVersion() < expected) {
        throw damaged("lacks its last " + (expected - store.getCurrentVersion()) + " commits");
      }
      return new Found(marked, header.containsKey("clean"), store.getCurrentVersion());
    }
  }

  /**
   * Marks the header, and closes the file properly. After a crash, H2 lists dead chunks whose space
   * was reused, and a file that is closed with such a list does not open again. Gives the file's
   * version.
   */
  private long settle() {
    try (MVStore store = builder().open()) {
      FileCompaction.configure(store);
      FileCompaction.keepChunkPlaces(store);
      store.getStoreHeader().put(MARKED, 1);
      FileCompaction.dropDeadChunks(store);
      return store.getCurrentVersion();
    }
  }

  private MVStore.Builder builder() {
    return new MVStore.Builder().fileName(fileSystem + file()).autoCommitDisabled();
  }

  private static OptionalLong read(Path mark) throws IOException {
    String text = Files.exists(mark) ? new String(Files.readAllBytes(mark), UTF_8).strip() : "";
    return text.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
  }

  /**
   * Writes the mark. It needs no sync, because a mark that is too old never refuses a whole file.
   */
  void mark(long version) throws IOException {
    Files.write(markFile(), markOf(version), StandardOpenOption.CREATE);
  }

  /**
   * Gives the mark's bytes. Their length is fixed, so that they fit in place even on a full disk.
   */
  static byte[] markOf(long version) {
    String digits = Long.toString(version);
    return ("0".repeat(18 - digits.length()) + digits + "\n").getBytes(UTF_8);
  }

  private DatabaseException damaged(String how) {
    return new DatabaseException(
        "The database %s %s, so accepted work would be lost. Nothing was changed. Copy the folder to a safe place, and restore a backup into it. To go on with what is left instead, write 0 into %s."
            .formatted(file(), how, markFile()));
  }

  private static void keepPrivate(Path own, String permissions) throws IOException {
    if (own.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(own, PosixFilePermissions.fromString(permissions));
    }
  }

  @Override
  public String toString() {
    return "the data folder " + path;
  }
}
