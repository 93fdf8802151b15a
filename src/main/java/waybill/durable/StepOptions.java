package waybill.durable;

import org.jspecify.annotations.Nullable;

/**
 * What a route says of the step that it consumes.
 *
 * @param api callers of the HTTP API may start a run here
 * @param event the step gets each event of this kind, such as {@code alert}
 */
public record StepOptions(
    String name, int concurrentConsumers, boolean api, @Nullable String event) {
  public StepOptions {
    if (concurrentConsumers < 1) {
      throw new IllegalArgumentException("concurrentConsumers must be at least 1");
    }
  }
}
