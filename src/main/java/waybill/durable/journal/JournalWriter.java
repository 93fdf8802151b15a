package waybill.durable.journal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import waybill.durable.db.BatchedWork;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalRows;
import waybill.durable.queue.StepLeases;
import waybill.durable.queue.Store;

/**
 * Buffers an attempt's journal entries and writes them to its step's journal. The buffer stays
 * small, however many calls the attempt makes.
 */
final class JournalWriter {
  private static final int MOST_ENTRIES = 100;
  private static final int MOST_BYTES = 256 << 10;

  /** Entries and a further write, which are stored only if the claim is still valid. */
  private record Guarded(Claim claim, List<JournalRows.Answered> entries, Consumer<Sql> also) {}

  /** Does the guarded writes of all attempts together, and tells of each whether it was done. */
  private static final BatchedWork<Guarded, Boolean> WRITES =
      (sql, all) -> {
        Predicate<Claim> held =
            StepLeases.stillHeld(sql, all.stream().map(Guarded::claim).toList());
        List<Guarded> valid = all.stream().filter(each -> held.test(each.claim)).toList();
        JournalRows.save(sql, valid.stream().flatMap(each -> each.entries.stream()).toList());
        valid.forEach(each -> each.also.accept(sql));
        return all.stream().map(each -> held.test(each.claim)).toList();
      };

  /** An entry is made only when it is stored, which that of a step's only call seldom is. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Unsaved(JournalEntry.State state, Supplier<JournalEntry> entry, byte[] body) {}

  private final Store store;
  private final Claim claim;
  private final Map<Integer, Unsaved> unsaved = new TreeMap<>();
  private boolean wrote;

  JournalWriter(Store store, Claim claim) {
    this.store = store;
    this.claim = claim;
  }

  /** Keeps the entry for the next write. */
  void add(JournalEntry entry) {
    add(entry.ordinal(), entry.state(), () -> entry, new byte[0]);
  }

  synchronized void add(
      int ordinal, JournalEntry.State state, Supplier<JournalEntry> entry, byte[] body) {
    unsaved.put(ordinal, new Unsaved(state, entry, body));
  }

  synchronized void flushIfFull() {
    long bytes = 0;
    for (Unsaved each : unsaved.values()) {
      bytes += each.body.length;
    }
    if (unsaved.size() > MOST_ENTRIES || bytes > MOST_BYTES) {
      flush(sql -> {});
    }
  }

  /**
   * Writes the buffer if it records any effect, so that a crash can forget only the latest call.
   */
  synchronized void flushEffects() {
    if (hasEffects()) {
      flush(sql -> {});
    }
  }

  synchronized boolean hasEffects() {
    return !unsaved.isEmpty()
        && unsaved.values().stream().anyMatch(each -> each.state != JournalEntry.State.NO_EFFECT);
  }

  /**
   * Commits the entries together with another write. Throws if the step is no longer this
   * attempt's.
   */
  synchronized void flush(Consumer<Sql> also) {
    wrote = true;
    if (!store.db().write(WRITES, new Guarded(claim, rest(), also))) {
      throw new DatabaseException("the step's lease has passed");
    }
    unsaved.clear();
  }

  /** What is not on disk yet. */
  synchronized List<JournalRows.Answered> rest() {
    return unsaved.values().stream()
        .map(each -> new JournalRows.Answered(claim.stepId(), each.entry.get(), each.body))
        .toList();
  }

  synchronized boolean hasWritten() {
    return wrote;
  }
}
