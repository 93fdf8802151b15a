package waybill.durable.db;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.commons.io.function.IOSupplier;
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

  private static final ThreadLocal<Boolean> MAY_OPEN = new ThreadLocal<>();

  /** Registers this file system with H2, and gives the prefix that selects it in a file's name. */
  static String register() {
    FilePath.register(new OrderedFiles());
    return "ordered:";
  }

  @Override
  public String getScheme() {
    return "ordered";
  }

  /** Lets this thread open database files until the result is closed. */
  static Opening allowOpening() {
    MAY_OPEN.set(true);
    return MAY_OPEN::remove;
  }

  /** The time during which a thread may open database files. */
  interface Opening extends AutoCloseable {
    @Override
    void close();
  }

  /** After a failure, H2 would open the file for any new connection, without a check for damage. */
  @Override
  public FileChannel open(String mode) throws IOException {
    if (MAY_OPEN.get() == null) {
      throw new IOException("the file is closed after a failure");
    }
    return new Channel(getBase().open(mode));
  }

  private static final class Channel extends FileBaseDefault {
    private final FileChannel file;

    /**
     * H2's {@code retry:} file system would reopen and lock a file that is used after its close.
     */
    private final ReadWriteLock closing = new ReentrantReadWriteLock();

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
        long from = at;
        at += whileOpen(() -> file.write(bytes, from));
      }
    }

    @Override
    public synchronized void force(boolean metaData) throws IOException {
      if (unsynced) {
        whileOpen(
            () -> {
              file.force(true);
              return 0;
            });
        unsynced = false;
      }
    }

    @Override
    protected void implTruncate(long size) throws IOException {
      force(true);
      unsynced = true;
      whileOpen(() -> file.truncate(size));
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // a read need not wait for a sync
    public int read(ByteBuffer target, long position) throws IOException {
      return whileOpen(() -> file.read(target, position));
    }

    @Override
    public long size() throws IOException {
      return whileOpen(file::size);
    }

    @Override
    public @Nullable FileLock tryLock(long position, long size, boolean shared) throws IOException {
      return file.tryLock(position, size, shared);
    }

    @Override
    protected void implCloseChannel() throws IOException {
      closing.writeLock().lock();
      try {
        file.close();
      } finally {
        closing.writeLock().unlock();
      }
    }

    private <T> T whileOpen(IOSupplier<T> use) throws IOException {
      closing.readLock().lock();
      try {
        if (!isOpen()) {
          throw new ClosedChannelException();
        }
        return use.get();
      } finally {
        closing.readLock().unlock();
      }
    }
  }
}
