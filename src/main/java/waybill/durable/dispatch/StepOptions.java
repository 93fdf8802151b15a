package waybill.durable.dispatch;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import waybill.durable.queue.Undo;

/**
 * What a route says of the step that it consumes.
 *
 * @param api callers of the HTTP API may start a run here
 * @param check an endpoint that may refuse a caller's request before anything is stored
 * @param event the step gets each event of this kind, such as {@code alert}
 * @param deadline a run that starts here fails, and is undone, after this long
 */
public record StepOptions(
    String name,
    int concurrentConsumers,
    boolean api,
    @Nullable String check,
    @Nullable String event,
    @Nullable Undo undo,
    @Nullable Duration deadline,
    @Nullable Schedule schedule) {
  /**
   * The variable in which a branch keeps track of the links that it has followed. A hand-off with a
   * delay drops it, because a route that pauses and asks again is polling on purpose.
   */
  public static final String LINK_TRAIL = "linkTrail";
}
