package waybill.durable.queue;

import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;

/**
 * Everything that an attempt leaves behind.
 *
 * @param calls a JSON array of its calls to the outside, secrets removed
 * @param unclearAt the last time that the step sent a change without learning whether it arrived
 * @param writes further writes that commit with the outcome. They run after the step's queue row
 *     has been updated.
 */
public record AttemptReport(
    AttemptOutcome outcome,
    Instant startedAt,
    String calls,
    @Nullable Instant unclearAt,
    List<Consumer<Sql>> writes) {
  public static final String NO_CALLS = "[]";

  /** The report for a claim that is given back untried. Its step is due again at once. */
  public static AttemptReport untried(Claim claim, Instant now) {
    return new AttemptReport(
        new AttemptOutcome.Wait(now, null, null, false),
        now,
        NO_CALLS,
        claim.unclearAt(),
        List.of());
  }
}
