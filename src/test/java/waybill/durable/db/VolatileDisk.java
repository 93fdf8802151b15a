package waybill.durable.db;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.store.fs.FileBaseDefault;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/** An H2 file system that records each write and sync, to show what a power cut could leave. */
public final class VolatileDisk extends FilePathWrapper {
  private static final int SECTOR = 512;
  private static final Map<String, Recording> RECORDINGS = new ConcurrentHashMap<>();

  /** A write; with no bytes, a cut to that length; and at position -1, a sync. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Event(int position, byte[] bytes) {}

  /** All that happened to one file, which was empty at first. */
  static final class Recording {
    private final List<Event> events = Collections.synchronizedList(new ArrayList<>());
    private final boolean syncs;

    /** A disk without syncs takes the order and does nothing. */
    Recording(Path file, boolean syncs) {
      this.syncs = syncs;
      FilePath.register(new VolatileDisk());
      RECORDINGS.put("volatile:" + file, this);
    }

    int moment() {
      return events.size();
    }

    /**
     * The file after a power cut at that moment. Each unsynced sector is on disk by that chance.
     */
    byte[] after(int moment, double chance, Random random) {
      List<Event> past = List.copyOf(events.subList(0, moment));
      int synced = past.stream().map(Event::position).toList().lastIndexOf(-1);
      byte[] file =
          new byte
              [past.stream()
                  .mapToInt(event -> event.position() + event.bytes().length)
                  .max()
                  .orElse(0)];
      int length = 0;
      for (int i = 0; i < moment; i++) {
        Event event = past.get(i);
        int end = event.position() + event.bytes().length;
        if (event.position() >= 0
            && end == event.position()
            && (i < synced || random.nextDouble() < chance)) {
          Arrays.fill(file, end, file.length, (byte) 0);
          length = end;
        }
        for (int at = event.position(); at < end; at += SECTOR - at % SECTOR) {
          if (i < synced || random.nextDouble() < chance) {
            int size = Math.min(end - at, SECTOR - at % SECTOR);
            System.arraycopy(event.bytes(), at - event.position(), file, at, size);
            length = Math.max(length, at + size);
          }
        }
      }
      return Arrays.copyOf(file, length);
    }
  }

  @Override
  public String getScheme() {
    return "volatile";
  }

  @Override
  public FileChannel open(String mode) throws IOException {
    return new Channel(getBase().open(mode), RECORDINGS.get(name));
  }

  private static final class Channel extends FileBaseDefault {
    private final FileChannel file;
    private final Recording recording;

    Channel(FileChannel file, Recording recording) {
      this.file = file;
      this.recording = recording;
    }

    @Override
    public synchronized int write(ByteBuffer source, long position) throws IOException {
      byte[] bytes = new byte[source.remaining()];
      source.get(bytes);
      recording.events.add(new Event((int) position, bytes));
      return file.write(ByteBuffer.wrap(bytes), position);
    }

    @Override
    public void force(boolean metaData) {
      if (recording.syncs) {
        recording.events.add(new Event(-1, new byte[0]));
      }
    }

    @Override
    protected void implTruncate(long size) throws IOException {
      recording.events.add(new Event((int) size, new byte[0]));
      file.truncate(size);
    }

    @Override
    public synchronized int read(ByteBuffer target, long position) throws IOException {
      return file.read(target, position);
    }

    @Override
    public long size() throws IOException {
      return file.size();
    }

    @Override
    public FileLock tryLock(long position, long size, boolean shared) throws IOException {
      return file.tryLock(position, size, shared);
    }

    @Override
    protected void implCloseChannel() throws IOException {
      file.close();
    }
  }
}
