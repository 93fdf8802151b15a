package waybill.durable.queue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The right to try one step, for as long as its lease is renewed.
 *
 * @param attempt counts from 1
 * @param crashes see {@link StepLeases}
 * @param lineage see {@link NewStep}
 * @param lane the state that the step was claimed from
 * @param undoing the step is an undo, or part of one
 * @param createdAt the run's start
 * @param inputSize the bytes of the body and the variables
 * @param payload null when too large to carry in a claim: see {@link StepStore#payload}
 * @param unclearAt the last time that the step sent a change without learning whether it arrived
 * @param cause what went wrong before
 */
public record Claim(
    long stepId,
    String step,
    long token,
    int attempt,
    int crashes,
    long lineage,
    Lane lane,
    boolean undoing,
    long runId,
    String flow,
    Instant createdAt,
    RunOrigin origin,
    int inputSize,
    @Nullable Payload payload,
    @Nullable Instant unclearAt,
    @Nullable String cause) {

  /** Whether the step comes from a wait, and not from a hand-off or a failure. */
  public boolean waited() {
    return lane == Lane.WAITING;
  }

  /** Whether the step has never been claimed before. */
  public boolean isFirst() {
    return attempt == 1 && !waited();
  }
}
