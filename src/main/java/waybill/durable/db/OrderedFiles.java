package waybill.durable.db;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.jspecify.annotations.Nullable;

/**
 * An H2 file system on which a power cut can lose only the newest write. H2 would otherwise find a
 * header without its chunk, or trust a chunk whose first and last blocks alone are on disk.
 */
public final class OrderedFiles extends FilePathWrapper {
  /**
   * The size of a chunk's footer. H2 trusts a chunk whose footer is on disk, so it is written last.
   */
  private static final int FOOTER = 128;

  /** Registers this file system with H2, and gives the prefix that selects it in a file's name. */
  static String register() {
    FilePath.register(new OrderedFiles());
    return "ordered:";
  }

  @Override
  public String getScheme() {
    return "ordered";
  }

  @Override
  public FileChannel open(String mode) throws IOException {
    return new Channel(getBase().open(mode));
  }

  private static final class Channel extends FileBaseDefault {
    private final FileChannel file;
    private boolean unsynced = true; // a killed process may have left writes in the page cache

    Channel(FileChannel file) {
      this.file = file;
    }

    @Override
    public synchronized int write(ByteBuffer source, long position) throws IOException {
      int length = source.remaining();
      int start = position == 0 ? 0 : Math.max(0, length - FOOTER); // the header has checksums
      if (start > 0) {
        writeInTurn(source.slice(source.position(), start), position);
      }
      writeInTurn(source.position(source.position() + start), position + start);
      return length;
    }

    private void writeInTurn(ByteBuffer bytes, long position) throws IOException {
      force(true);
      unsynced = true;
      for (long at = position; bytes.hasRemaining(); ) {
        at += file.write(bytes, at);
      }
    }

    @Override
    public synchronized void force(boolean metaData) throws IOException {
      if (unsynced) {
        file.force(true);
        unsynced = false;
      }
    }

    @Override
    protected void implTruncate(long size) throws IOException {
      force(true);
      unsynced = true;
      file.truncate(size);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // a read need not wait for a sync
    public int read(ByteBuffer target, long position) throws IOException {
      return file.read(target, position);
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
      return file.tryLock(position, size, shared);
    }

    @Override
    protected void implCloseChannel() throws IOException {
      file.close();
    }
  }
}
