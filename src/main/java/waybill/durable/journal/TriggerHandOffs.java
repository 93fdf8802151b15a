package waybill.durable.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.RunOrigin;

/**
 * One piece of work on its way through a trigger's route. Its hand-offs are collected here, so that
 * the trigger can commit them together with its own cursor.
 */
public final class TriggerHandOffs {
  private static final String PROPERTY = "WaybillArrival";

  private final RunOrigin origin;
  private final boolean keyUnused;
  private final @Nullable String holdCause;
  private final List<NewRun> starts = new ArrayList<>();
  private boolean over;

  /**
   * Work that a trigger has found.
   *
   * @param keyUnused the trigger has just seen that no run has the origin's key
   * @param holdCause if not null, the runs start as held, with this cause
   */
  public TriggerHandOffs(RunOrigin origin, boolean keyUnused, @Nullable String holdCause) {
    this.origin = origin;
    this.keyUnused = keyUnused;
    this.holdCause = holdCause;
  }

  public void attachTo(Exchange exchange) {
    exchange.setProperty(PROPERTY, this);
  }

  public static Optional<TriggerHandOffs> in(Exchange exchange) {
    return Optional.ofNullable(exchange.getProperty(PROPERTY, TriggerHandOffs.class));
  }

  boolean knowsUnused(String key) {
    return keyUnused && key.equals(origin.key());
  }

  /** The origin of a run that starts under that key, or under the trigger's own if it is null. */
  public RunOrigin originFor(@Nullable String key) {
    return key == null ? origin : origin.withKey(key);
  }

  /** A run that starts as held takes its place in a line only once a person lets it in. */
  public synchronized void start(RunOrigin keyed, NewStep step) {
    if (over) {
      throw new IllegalStateException(
          "The hand-off to durable:" + step.name() + " came after its trigger had committed");
    }

    if (starts.stream().anyMatch(s -> s.flow().equals(step.name()) && s.origin().equals(keyed))) {
      throw new IllegalStateException(
          "The route starts durable:"
              + step.name()
              + " twice under one key. Split inside a durable step, or set the variable runKey.");
    }
    NewStep first =
        holdCause == null
            ? step
            : new NewStep(
                step.name(), step.payload(), new NewStep.Start.Held(holdCause), step.undo());
    starts.add(new NewRun(keyed, first));
  }

  /** The runs that the trigger must start in its transaction. No hand-off may follow. */
  public synchronized List<NewRun> close() {
    over = true;
    return List.copyOf(starts);
  }
}
