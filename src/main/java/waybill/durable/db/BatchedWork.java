package waybill.durable.db;

import java.util.List;

/**
 * Database work that is done for many items at once. The items that are submitted to equal batches
 * while a commit is under way are passed to one call of {@link #apply}, so they can share
 * statements.
 */
public interface BatchedWork<I, O> {
  /** Gives a result for each item, in their order. */
  List<O> apply(Sql sql, List<I> items);
}
