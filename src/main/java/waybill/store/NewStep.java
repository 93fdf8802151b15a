package waybill.store;

import java.time.Duration;

/** A step to add to a run. */
public record NewStep(String name, Payload payload, Start start) {
  public NewStep(String name, Payload payload) {
    this(name, payload, new Start.After(Duration.ZERO));
  }

  /** When the step is first tried. */
  public sealed interface Start {
    /** When this much time has passed since the hand-off. */
    record After(Duration delay) implements Start {}

    /** When another run has ended, in whatever way. */
    record AtEndOf(long runId) implements Start {}

    /** When a person says so. */
    record Held(String cause) implements Start {}
  }
}
