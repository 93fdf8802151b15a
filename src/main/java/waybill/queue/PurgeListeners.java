package waybill.queue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import waybill.db.Sql;

/** The features that remove rows of their own when retention or erasure empties a run. */
public final class PurgeListeners {
  private final List<BiConsumer<Sql, List<Long>>> listeners = new CopyOnWriteArrayList<>();

  /**
   * The listener gets the runs' ids in the transaction that empties them, before their steps go.
   */
  public void add(BiConsumer<Sql, List<Long>> listener) {
    listeners.add(listener);
  }

  public void tell(Sql sql, List<Long> runIds) {
    listeners.forEach(listener -> listener.accept(sql, runIds));
  }
}
