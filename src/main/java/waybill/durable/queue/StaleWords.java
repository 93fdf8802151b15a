package waybill.durable.queue;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * Notes the runs whose content a transaction has changed, so that the search index reads them
 * again. That costs one row for each block of neighbouring runs, and not one for each run.
 */
public final class StaleWords implements Sql.Deferred {
  /** How many runs with consecutive ids make a block. Each is one bit of a {@code long}. */
  public static final int BLOCK = Long.SIZE;

  private static final SetWrite<Map.Entry<Long, Long>> MARKS =
      new Columns<Map.Entry<Long, Long>>("stale_words")
          .number("block", Map.Entry::getKey)
          .number("token", any -> ThreadLocalRandom.current().nextLong())
          .number("runs", Map.Entry::getValue)
          .insert();

  private final Map<Long, Long> runsByBlock = new TreeMap<>();

  private StaleWords() {}

  public static void add(Sql sql, long runId) {
    sql.deferred(StaleWords.class, StaleWords::new)
        .runsByBlock
        .merge(runId / BLOCK, 1L << (runId % BLOCK), (some, more) -> some | more);
  }

  @Override
  public void write(Sql sql) {
    sql.writeAll(MARKS, List.copyOf(runsByBlock.entrySet()));
  }
}
