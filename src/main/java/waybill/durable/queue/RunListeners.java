package waybill.durable.queue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import waybill.durable.db.Sql;

/** Tells features of a run's end and of its purge, in the transaction that does it. */
public final class RunListeners {
  private final Map<String, ObjLongConsumer<Sql>> endListeners = new ConcurrentHashMap<>();
  private final List<BiConsumer<Sql, List<Long>>> purgeListeners = new CopyOnWriteArrayList<>();

  private volatile DecisionRights rights = new DecisionRights() {};

  RunListeners() {}

  public DecisionRights rights() {
    return rights;
  }

  public void setRights(DecisionRights rights) {
    this.rights = rights;
  }

  /** The listener gets the id of each of the flow's runs as it ends. */
  public void onEnd(String flow, ObjLongConsumer<Sql> listener) {
    endListeners.put(flow, listener);
  }

  /** The listener gets the ids of runs that are being emptied, and removes its own rows of them. */
  public void onPurge(BiConsumer<Sql, List<Long>> listener) {
    purgeListeners.add(listener);
  }

  void ended(Sql sql, String flow, long runId) {
    endListeners.getOrDefault(flow, (any, run) -> {}).accept(sql, runId);
  }

  public void purged(Sql sql, List<Long> runIds) {
    purgeListeners.forEach(listener -> listener.accept(sql, runIds));
  }
}
