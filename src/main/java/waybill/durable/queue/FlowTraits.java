package waybill.durable.queue;

import static java.util.stream.Collectors.toSet;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** How some flows differ from the others. Whoever starts such a flow's runs declares that here. */
public final class FlowTraits {
  /** One way in which a flow may differ. */
  public enum Trait {
    /** It does Waybill's own work, and not a business's, so lists hide its runs. */
    HOUSEKEEPING,
    /** Its input is a secret, which is never shown, searched or corrected. */
    SECRET_INPUT,
    /**
     * It tells a person of other runs' problems. So its own failures raise neither a problem nor an
     * event, each of which would cause another. Only a held step does, since it needs a person.
     */
    REPORTS,
    /**
     * It is retried until it works. It cannot fail for good, nor have a handler swallow a failure.
     */
    MUST_SUCCEED
  }

  private final Map<String, Set<Trait>> traits = new ConcurrentHashMap<>();

  FlowTraits() {}

  public void declare(String flow, Trait... its) {
    traits.put(flow, Set.of(its));
  }

  public boolean has(String flow, Trait trait) {
    return traits.getOrDefault(flow, Set.of()).contains(trait);
  }

  public Set<String> with(Trait trait) {
    return traits.keySet().stream().filter(flow -> has(flow, trait)).collect(toSet());
  }
}
