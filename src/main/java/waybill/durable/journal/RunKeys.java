package waybill.durable.journal;

import org.apache.camel.Exchange;
import org.apache.camel.spi.IdempotentRepository;
import org.apache.camel.support.service.ServiceSupport;
import waybill.durable.Hold;
import waybill.durable.queue.Store;

/**
 * One flow's runs as an idempotent repository. It stores nothing: the key that it is asked about
 * becomes the key of the run, so key and work are one row and a crash cannot part them.
 */
public final class RunKeys extends ServiceSupport implements IdempotentRepository {
  /** What follows a flow's name in the name of its repository. */
  public static final String SUFFIX = "-runs";

  private final Store store;
  private final String flow;

  public RunKeys(Store store, String flow) {
    this.store = store;
    this.flow = flow;
  }

  @Override
  public boolean add(Exchange exchange, String key) {
    if (key.isBlank()) {
      throw withoutKey(flow + SUFFIX);
    }
    exchange.setVariable(ExchangePayloads.RUN_KEY, key);
    return TriggerHandOffs.in(exchange).filter(arrival -> arrival.knowsUnused(key)).isPresent()
        || add(key);
  }

  /** Gives the hold for an empty key, under which all work would count as repeats of one run. */
  static Hold withoutKey(String repository) {
    return new Hold("the key for " + repository + " is empty");
  }

  @Override
  public boolean add(String key) {
    return !contains(key);
  }

  @Override
  public boolean contains(String key) {
    return store.db().read(sql -> store.starts().find(sql, flow, key)).isPresent();
  }

  /** An exchange that failed started no run, so there is nothing to remove. */
  @Override
  public boolean remove(String key) {
    return true;
  }

  @Override
  public boolean confirm(String key) {
    return true;
  }

  @Override
  public void clear() {
    throw new UnsupportedOperationException("The keys of runs are never purged");
  }
}
