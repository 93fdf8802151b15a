package waybill.durable.db;

import java.util.List;
import java.util.function.Supplier;

/**
 * Database work that is done for many items at once. The items that are submitted to equal batches
 * while a commit is under way are passed to one call of {@link #apply}, so they can share
 * statements.
 */
public interface BatchedWork<I, O> {
  /** Gives a result for each item, in their order. */
  List<O> apply(Sql sql, List<I> items);

  /**
   * A batch that begins by reading the tables. The first reads of all such batches in a transaction
   * share one round trip, and their work is done before that of other batches.
   */
  interface ReadingFirst<I, O> extends BatchedWork<I, O> {
    /**
     * Queues the batch's queries with {@link Sql#soon} and changes nothing. Gives the rest of the
     * work, which the writer runs once every batch has queued its queries.
     */
    Supplier<List<O>> readFirst(Sql sql, List<I> items);

    /**
     * Whether this batch's writes may invalidate what other batches have read. Only one batch may
     * say so, and it works after the other batches that read first.
     */
    default boolean outdatesReads() {
      return false;
    }

    @Override
    default List<O> apply(Sql sql, List<I> items) {
      return readFirst(sql, items).get();
    }
  }
}
