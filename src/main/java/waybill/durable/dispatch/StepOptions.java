package waybill.durable.dispatch;

import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Undo;

/**
 * What a route says of the step that it consumes.
 *
 * @param api callers of the HTTP API may start a run here
 * @param check an endpoint that may refuse a caller's request before anything is stored
 * @param event the step gets each event of this kind, such as {@code alert}
 * @param deadline a run that starts here fails, and is undone, after this long
 * @param orderBy gives the value by which a run takes turns, or throws a {@link
 *     waybill.durable.Hold} if it has none
 * @param collect how hand-offs to the step are gathered, if they are
 */
public record StepOptions(
    String name,
    int concurrentConsumers,
    boolean api,
    @Nullable String check,
    @Nullable String event,
    @Nullable Undo undo,
    @Nullable Duration deadline,
    @Nullable Schedule schedule,
    @Nullable BiFunction<Payload, RunOrigin, String> orderBy,
    Collector.@Nullable Terms collect) {
  /**
   * The variable in which a branch keeps track of the links that it has followed. A hand-off with a
   * delay drops it, because a route that pauses and asks again is polling on purpose.
   */
  public static final String LINK_TRAIL = "linkTrail";
}
