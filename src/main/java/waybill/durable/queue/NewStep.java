package waybill.durable.queue;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A step to add to a run.
 *
 * @param undo an undo to record when the step is added, instead of at its first attempt
 * @param bulk it comes from a large fan-out, so it queues in {@link Lane#BULK}
 * @param lineage a digest of the hand-offs that lead to it. It differs from that of every other
 *     step of the run with its name, and is the same if the run is made again after a restore.
 * @param line for a run's first step, the line in which the run waits for its turn: see {@link
 *     Turns}
 */
public record NewStep(
    String name,
    Payload payload,
    Start start,
    @Nullable Undo undo,
    boolean bulk,
    long lineage,
    @Nullable String line) {
  public NewStep(String name, Payload payload, Start start, @Nullable Undo undo) {
    this(name, payload, start, undo, false, 0, null);
  }

  public NewStep(String name, Payload payload) {
    this(name, payload, Start.AT_ONCE);
  }

  public NewStep(String name, Payload payload, Start start) {
    this(name, payload, start, null);
  }

  public NewStep inBulk() {
    return new NewStep(name, payload, start, undo, true, lineage, line);
  }

  public NewStep withLineage(long digest) {
    return new NewStep(name, payload, start, undo, bulk, digest, line);
  }

  NewStep starting(Start other) {
    return new NewStep(name, payload, other, undo, bulk, lineage, line);
  }

  public boolean isJoin() {
    return start instanceof Start.Join;
  }

  /** When the step is first tried. */
  public sealed interface Start {
    Start AT_ONCE = new After(Duration.ZERO);

    /** When this much time has passed since the hand-off. */
    record After(Duration delay) implements Start {}

    /** When another run has ended, in whatever way. */
    record AtEndOf(long runId) implements Start {}

    /** When the attempt's other hand-offs, and all that they hand off, are done. */
    record Join() implements Start {}

    /** When the earlier runs of its line have ended. */
    record InTurn(String line) implements Start {}

    /** When a person says so. */
    record Held(String cause) implements Start {}
  }
}
