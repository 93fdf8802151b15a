package waybill.durable.journal;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;

/** One line of execution in a step: its main line, or a branch of a split or multicast. */
public final class ExecutionBranch {
  private final String indexes;
  private final String items;
  private final Map<String, Integer> visits = new HashMap<>();

  /** The ordinals of the looks that have led here, and whose answers are not kept for good. */
  private final BitSet looks = new BitSet();

  private long seen;
  private boolean looked;
  private @Nullable FailedCall failed;
  private volatile @Nullable LastChange lastChange;
  private volatile boolean called;
  private volatile @Nullable FailedCall unsettled;

  /** A call that has just failed, at that path of the routes and with that content. */
  record FailedCall(JournaledCall call, String path, String content, Exception failure) {}

  ExecutionBranch() {
    this("", "");
  }

  private ExecutionBranch(String indexes, String items) {
    this.indexes = indexes;
    this.items = items;
  }

  /**
   * Creates a child branch. It starts with the answers that this branch has seen, and never sees
   * those of its siblings, so the order in which they run changes nothing.
   */
  synchronized ExecutionBranch fork(String index, String item) {
    ExecutionBranch branch = new ExecutionBranch(indexes + "/" + index, items + "/" + item);
    branch.seen = seen;
    branch.looked = looked;
    branch.looks.or(looks);
    branch.lastChange = lastChange;
    return branch;
  }

  /** Adds the answers that a finished child branch has seen to those of this branch. */
  synchronized void join(ExecutionBranch fork) {
    seen += fork.seen();
    looked |= fork.hasLooked();
    looks.or(fork.looks());
    unsettled = fork.unsettled().orElse(unsettled);
    if (fork.called) {
      setLastChange(fork.lastChange);
    }
  }

  /** Counts a visit to that path of the routes, and gives the number of earlier ones. */
  synchronized int visit(String path) {
    return visits.merge(path, 1, Integer::sum) - 1;
  }

  /** Notes an answer from outside, by its digest. Such an answer may differ on the next attempt. */
  synchronized void see(String digest) {
    seen += Digest.number(digest);
  }

  public synchronized void look(String digest) {
    see(digest);
    looked = true;
    settle();
  }

  /**
   * Gives the sum of the digests of the answers seen so far, which does not depend on their order.
   * A failed call is included once the route has gone on past it.
   */
  synchronized long seen() {
    settle();
    return seen;
  }

  private void settle() {
    if (failed != null) {
      seen += failed.path().hashCode();
      failed = null;
    }
  }

  synchronized void noteLook(int ordinal) {
    looks.set(ordinal);
  }

  private synchronized BitSet looks() {
    return (BitSet) looks.clone();
  }

  synchronized int[] takeLooks() {
    int[] ordinals = looks.stream().toArray();
    looks.clear();
    return ordinals;
  }

  synchronized void setLooked(boolean has) {
    looked = has;
  }

  synchronized boolean hasLooked() {
    return looked;
  }

  synchronized void fail(FailedCall call, boolean mayHaveArrived) {
    failed = call;
    unsettled = mayHaveArrived ? call : null;
  }

  /** The failure of a call that may have arrived, and must be repeated before the route goes on. */
  Optional<FailedCall> unsettled() {
    return Optional.ofNullable(unsettled);
  }

  /** Takes the call that has just failed, if it has this path and content, as in a redelivery. */
  synchronized Optional<FailedCall> takeFailed(String path, String content) {
    FailedCall last = failed;
    if (last == null || !last.path().equals(path) || !last.content().equals(content)) {
      return Optional.empty();
    }
    unsettled = null;
    failed = null;
    return Optional.of(last);
  }

  /** Notes the branch's latest call, which is null unless that is a change that has succeeded. */
  public void setLastChange(@Nullable LastChange change) {
    lastChange = change;
    called = true;
  }

  Optional<LastChange> lastChange() {
    return Optional.ofNullable(lastChange);
  }

  String indexes() {
    return indexes;
  }

  String items() {
    return items;
  }
}
