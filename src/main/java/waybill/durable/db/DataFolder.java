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

  /** Creates what is missing. Refuses a damaged database, and then changes nothing. */
  void prepare() {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectories(path);
        keepPrivate(path, "rwx------");
      }
      Found found = verify();
      if (found == Found.UNMARKED) {
        adopt();
      }
      if (found != Found.CLOSED) {
        settle();
      }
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

  private enum Found {
    /** New, or restored from a backup without a mark. */
    UNMARKED,
    LEFT_OPEN,
    CLOSED
  }

  /**
   * Checks the file against its mark, and throws if commits were lost. A mark of 0 skips the check.
   */
  private Found verify() throws IOException {
    OptionalLong mark = readMark();
    if (mark.equals(OptionalLong.of(0)) || (mark.isEmpty() && !Files.exists(file()))) {
      return Found.UNMARKED;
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
      return !marked
          ? Found.UNMARKED
          : header.containsKey("clean") ? Found.CLOSED : Found.LEFT_OPEN;
    }
  }

  private void adopt() throws IOException {
    Files.write(
        markFile(),
        markOf(0),
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.SYNC);
    if (!Files.exists(file())) {
      Files.createFile(file());
    }
    keepPrivate(file(), "rw-------");
  }

  /**
   * Marks the header, and closes the file properly. After a crash, H2 lists dead chunks whose space
   * was reused, and a file that is closed with such a list does not open again.
   */
  private void settle() {
    try (MVStore store = builder().open()) {
      FileCompaction.configure(store);
      store.getStoreHeader().put(MARKED, 1);
      FileCompaction.dropDeadChunks(store);
    }
  }

  private MVStore.Builder builder() {
    return new MVStore.Builder().fileName(fileSystem + file()).autoCommitDisabled();
  }

  private OptionalLong readMark() throws IOException {
    String text =
        Files.exists(markFile()) ? new String(Files.readAllBytes(markFile()), UTF_8).strip() : "";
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
