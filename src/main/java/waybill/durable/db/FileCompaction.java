package waybill.durable.db;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.h2.mvstore.Chunk;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.FileStore;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.RandomAccessStore;

/**
 * Keeps H2's file near the size of its data. WRITE_DELAY=0 stops H2's own compaction, and without
 * any, a few live pages pin each old chunk.
 */
final class FileCompaction {
  /**
   * After a crash H2 follows up to 21 chunks from the file's header, so none of those may be
   * overwritten.
   */
  private static final int VERSIONS_KEPT = 24;

  private static final long PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long SMALL_FILE = 2 << 20;
  private static final int BUSY_FILL_PERCENT = 40;
  private static final int IDLE_FILL_PERCENT = 65;
  private static final int STEP_BYTES = 4 << 20;
  private static final int MOST_FRUITLESS = 5;

  private long doneAt = System.nanoTime();
  private long smallest = Long.MAX_VALUE;
  private int fruitless;

  /**
   * Makes H2 reuse free space at once instead of after 45 s. That is safe because {@link
   * OrderedFiles} puts each write on disk before the next.
   */
  static void configure(MVStore store) {
    store.setVersionsToKeep(VERSIONS_KEPT);
    store.setRetentionTime(0);
  }

  /**
   * Stores where H2 has found its chunks. If a move of chunks was cut off, H2 takes a copy in place
   * of the original and reuses the original's space, but its stored list still names the original.
   * Neither the list nor the chunks have a public accessor.
   */
  @SuppressWarnings("unchecked")
  static void keepChunkPlaces(MVStore store) {
    try {
      Field list = FileStore.class.getDeclaredField("layout");
      Field found = FileStore.class.getDeclaredField("chunks");
      list.setAccessible(true);
      found.setAccessible(true);
      MVMap<String, String> layout = (MVMap<String, String>) list.get(store.getFileStore());
      for (Chunk<?> chunk : ((Map<Integer, Chunk<?>>) found.get(store.getFileStore())).values()) {
        String key = "chunk." + Integer.toHexString(chunk.id);
        String stored = layout.get(key);
        if (stored != null
            && chunk.block != 0
            && DataUtils.readHexLong(DataUtils.parseMap(stored), "block", 0) != chunk.block) {
          layout.put(key, chunk.asString());
        }
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Commits empty versions until none of the versions that H2 keeps refers to a dead chunk. */
  static void dropDeadChunks(MVStore store) {
    for (int version = 0; version < VERSIONS_KEPT + 3; version++) {
      store.setStoreVersion(store.getStoreVersion());
      store.commit();
    }
  }

  /** Does one bounded step, and tells whether another should follow at once. */
  boolean step(MVStore store, boolean idle) {
    if (!idle) {
      smallest = Long.MAX_VALUE;
      fruitless = 0;
    }
    RandomAccessStore file = (RandomAccessStore) store.getFileStore();
    if (file.size() < SMALL_FILE
        || fruitless >= MOST_FRUITLESS
        || (!idle && System.nanoTime() - doneAt < PAUSE_NANOS)) {
      return false;
    }
    doneAt = System.nanoTime();
    int fill = idle ? IDLE_FILL_PERCENT : BUSY_FILL_PERCENT;
    if (file.getChunksFillRate() >= fill && file.getFillRate() >= fill) {
      return false;
    }
    store.compact(fill, STEP_BYTES);
    store.commit();
    if (idle) {
      dropDeadChunks(store);
    }
    file.compactMoveChunks(fill, 4L * STEP_BYTES, store);
    store.sync();
    long used = file.size() + file.size() * file.getFillRate() / 100;
    fruitless = used < smallest ? 0 : fruitless + 1;
    smallest = Math.min(smallest, used);
    return idle;
  }
}
