package waybill.durable.journal;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.durable.Hold;
import waybill.durable.db.Sql;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.Payload;
import waybill.durable.queue.Restores;
import waybill.durable.queue.SentSignals;
import waybill.durable.queue.Store;
import waybill.durable.queue.WakeUpKind;

/**
 * One attempt's waits for signals. Each is an entry of the step's journal, whose content is the
 * signal's key, so a step that starts again from its top gets the same end as before.
 */
public final class JournaledWaits {
  /** What a feature adds to the end of a wait. Both run in the transaction that ends it. */
  public interface Terms {
    Terms NONE = new Terms() {};

    /** The deadline as it stands now, which may be later than the stored one. */
    default Instant deadline(Sql sql, Instant stored) {
      return stored;
    }

    /** Acts on the timeout, and gives a remark that is stored with it. */
    default String timeIsUp(Sql sql) {
      return "";
    }
  }

  private final Attempt attempt;
  private final CallJournal journal;
  private final Store store;
  private @Nullable Map<Long, Payload> smallBodies;

  JournaledWaits(Attempt attempt, CallJournal journal, Store store) {
    this.attempt = attempt;
    this.journal = journal;
    this.store = store;
  }

  /**
   * Waits for the run's next signal with that key. If the wait stays open, suspends the attempt.
   */
  public WaitState await(Exchange exchange, String key, @Nullable Duration patience, Terms terms) {
    Claim claim = attempt.claim();
    JournalEntry entry = journal.findWait(RoutePosition.of(exchange), key);
    String awaited = entry.identity().content();
    Instant now = store.now();
    WaitState state = WaitState.of(entry.json(), patience, now);
    boolean signalled =
        state instanceof WaitState.Open
            && store.db().read(sql -> SentSignals.next(sql, claim, awaited)).isPresent();
    if (state instanceof WaitState.Open open && (signalled || open.isUpAt(now))) {
      if (!signalled && !store.restores().acceptsTimeout(claim)) {
        attempt.halt(exchange, new Hold(Restores.TIME_IS_UP));
        return open;
      }
      JsonNode stored = journal.commit(entry, sql -> end(sql, awaited, open, now, terms).json());
      state = WaitState.of(stored, patience, now);
      if (!(state instanceof WaitState.Open) && !WakeUpKind.isReserved(awaited)) {
        attempt.tell(
            (state instanceof WaitState.TimedOut ? "The time is up for" : "Got")
                + " the signal "
                + awaited);
      }
    } else if (state instanceof WaitState.Open) {
      journal.writer().add(entry.with(state.json()));
    }
    if (state instanceof WaitState.Open open) {
      attempt.await(
          exchange,
          WakeUpKind.ofKey(awaited),
          open.until(),
          sql -> SentSignals.expect(sql, claim, awaited).isPresent());
    }
    return state;
  }

  /** The wait stays open if another step of the run took the signal, or its deadline has moved. */
  private WaitState end(Sql sql, String key, WaitState.Open stored, Instant now, Terms terms) {
    WaitState.Open open =
        stored.until() == null ? stored : new WaitState.Open(terms.deadline(sql, stored.until()));
    Optional<Long> signal = SentSignals.take(sql, attempt.claim(), key);
    if (signal.isPresent()) {
      return new WaitState.Signalled(signal.get());
    }
    return open.isUpAt(now) ? new WaitState.TimedOut(terms.timeIsUp(sql)) : open;
  }

  /** The signal's body. Those of the waits still to be replayed are read with it, if small. */
  public synchronized Payload body(WaitState.Signalled wait) {
    if (smallBodies == null) {
      List<Long> ids =
          journal.unmetWaits().stream()
              .map(JournalEntry::json)
              .filter(json -> json.has("signal"))
              .map(json -> json.path("signal").asLong())
              .toList();
      smallBodies =
          ids.isEmpty() ? Map.of() : store.db().read(sql -> SentSignals.smallBodies(sql, ids));
    }
    return Optional.ofNullable(smallBodies.get(wait.signalId()))
        .or(() -> store.db().read(sql -> SentSignals.body(sql, wait.signalId())))
        .orElseThrow();
  }

  /**
   * A signal wakes one step of a run. If this attempt has not come back to its open wait, this
   * leaves the signal to the run's other steps.
   */
  void passOn() {
    Set<String> keys = new LinkedHashSet<>();
    for (JournalEntry wait : journal.unmetWaits()) {
      if (!wait.json().has("signal")
          && !wait.json().has("timedOut")
          && keys.add(wait.identity().content())) {
        attempt.withOutcome(
            sql -> store.sentSignals().wakeRun(sql, attempt.claim(), wait.identity().content()));
      }
    }
  }
}
