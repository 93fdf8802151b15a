package waybill.durable.journal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import waybill.durable.db.BatchedWork;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalRows;
import waybill.durable.queue.StepClaimer;
import waybill.durable.queue.Store;

/**
 * Buffers an attempt's journal entries and writes them to its step's journal. The buffer stays
 * small, however many calls the attempt makes.
 */
final class JournalWriter {
  private static final int MOST_ENTRIES = 100;
  private static final int MOST_BYTES = 256 << 10;

  /** A write that is made only if the claim is still valid. */
  private record Guarded(Claim claim, Consumer<Sql> write) {}

  /** Does the guarded writes of all attempts together, and tells of each whether it was done. */
  private static final BatchedWork<Guarded, Boolean> WRITES =
      (sql, all) -> {
        Predicate<Claim> held =
            StepClaimer.stillHeld(sql, all.stream().map(Guarded::claim).toList());
        all.stream()
            .filter(each -> held.test(each.claim()))
            .forEach(each -> each.write().accept(sql));
        return all.stream().map(each -> held.test(each.claim())).toList();
      };

  private final Store store;
  private final Claim claim;
  private final JournalRows rows;
  private final Map<Integer, JournalRows.Answered> unsaved = new TreeMap<>();
  private boolean wrote;

  JournalWriter(Store store, Claim claim, JournalRows rows) {
    this.store = store;
    this.claim = claim;
    this.rows = rows;
  }

  /** Keeps the entry for the next write. */
  synchronized void add(JournalEntry entry, byte[] body) {
    unsaved.put(entry.ordinal(), new JournalRows.Answered(entry, body));
  }

  synchronized void flushIfFull() {
    if (unsaved.size() > MOST_ENTRIES
        || unsaved.values().stream().mapToLong(each -> each.body().length).sum() > MOST_BYTES) {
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
    return unsaved.values().stream()
        .anyMatch(each -> each.entry().state() != JournalEntry.State.NO_EFFECT);
  }

  /**
   * Commits the entries together with another write. Throws if the step is no longer this
   * attempt's.
   */
  synchronized void flush(Consumer<Sql> also) {
    wrote = true;
    if (!store.db().write(WRITES, new Guarded(claim, rest().andThen(also)))) {
      throw new DatabaseException("the step's lease has passed");
    }
    unsaved.clear();
  }

  /** The write of what is not on disk yet. */
  synchronized Consumer<Sql> rest() {
    List<JournalRows.Answered> rest = List.copyOf(unsaved.values());
    return sql -> rows.save(sql, rest);
  }

  synchronized boolean hasWritten() {
    return wrote;
  }
}
