package waybill.durable.queue;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import waybill.durable.db.Sql;

/**
 * Notes the runs whose content a transaction has changed, so that the search index reads them
 * again. That costs one row for each block of neighbouring runs, and not one for each run.
 */
public final class StaleWords implements Sql.Deferred {
  /** How many runs with consecutive ids make a block. Each is one bit of a {@code long}. */
  public static final int BLOCK = Long.SIZE;

  private final Map<Long, Long> runsByBlock = new TreeMap<>();

  private StaleWords() {}

  public static void add(Sql sql, long runId) {
    sql.deferred(StaleWords.class, StaleWords::new)
        .runsByBlock
        .merge(runId / BLOCK, 1L << (runId % BLOCK), (some, more) -> some | more);
  }

  @Override
  public void write(Sql sql) {
    long token = ThreadLocalRandom.current().nextLong();
    runsByBlock.forEach(
        (block, runs) ->
            sql.later(0, "insert into stale_words values (?, ?, ?)", block, token, runs));
  }
}
