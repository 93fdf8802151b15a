package waybill.durable.journal;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalRows;
import waybill.durable.queue.Store;

/**
 * Makes the idempotency keys of one attempt's calls. A key follows from the run's key and the
 * call's place, and from no id or time. So work that is done again after a restore has the same
 * keys.
 */
final class CallKeys {
  private final Store store;
  private final Claim claim;
  private final Map<Long, Integer> alike = new HashMap<>();
  private @Nullable Set<Long> taken;

  CallKeys(Store store, Claim claim) {
    this.store = store;
    this.claim = claim;
  }

  /**
   * Counts a call at that site, and names its place. Equal items of a split are told apart by their
   * count.
   */
  synchronized String placeAt(String site) {
    return site + " " + alike.merge(Digest.number(site), 1, Integer::sum);
  }

  /**
   * Gives a key that no stored call of the step has. After an edit, one may have had this place.
   */
  synchronized String keyAt(String place) {
    if (taken == null) {
      taken = new HashSet<>();
      if (!claim.isFirst()) {
        for (String key : store.db().read(new JournalRows(claim.stepId())::keys)) {
          taken.add(Digest.number(Digest.of(key)));
        }
      }
    }
    String key =
        Digest.of(
            store.names().firstOf(claim.flow()),
            claim.origin().key(),
            String.valueOf(claim.lineage()),
            place);
    while (!taken.isEmpty() && taken.contains(Digest.number(Digest.of(key)))) {
      key = Digest.of(key, "taken");
    }
    return key;
  }
}
