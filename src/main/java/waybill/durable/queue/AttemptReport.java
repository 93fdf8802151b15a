package waybill.durable.queue;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/**
 * Everything that an attempt leaves behind.
 *
 * @param calls a JSON array of its calls to the outside, secrets removed
 * @param unclearAt the last time that the step sent a change without learning whether it arrived
 * @param descriptions what the route has said of its run
 * @param journal what is left to do to the step's journal
 * @param writes further writes that commit with the outcome. They run when all else is stored.
 */
public record AttemptReport(
    AttemptOutcome outcome,
    Instant startedAt,
    String calls,
    @Nullable Instant unclearAt,
    Map<RunDescription, String> descriptions,
    Journal journal,
    List<Consumer<Sql>> writes) {
  public static final String NO_CALLS = "[]";

  /**
   * The end of an attempt's work on the journal.
   *
   * @param spent the step has finished, and may have entries on disk
   */
  public record Journal(List<JournalRows.Answered> unsaved, boolean spent) {
    public static final Journal UNCHANGED = new Journal(List.of(), false);
  }

  /** The report of an attempt that has left nothing but its outcome. */
  public static AttemptReport of(
      AttemptOutcome outcome, Instant startedAt, @Nullable Instant unclearAt) {
    return new AttemptReport(
        outcome, startedAt, NO_CALLS, unclearAt, Map.of(), Journal.UNCHANGED, List.of());
  }

  /** The report for a claim that is given back untried. Its step is due again at once. */
  public static AttemptReport untried(Claim claim, Instant now) {
    return of(new AttemptOutcome.Wait(now, null, null, false), now, claim.unclearAt());
  }
}
