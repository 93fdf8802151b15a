package waybill.durable.patterns;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.durable.journal.RunKeys;

/** Refuses a hand-off that would go past an option of the step that it leads to. */
final class HandOffRules {
  private HandOffRules() {}

  /** {@code from} is the step to whose run the hand-off adds, or null if it starts a run. */
  static Optional<String> refusal(
      RouteGraph graph, @Nullable LoadedRoute from, EndpointUri uri, LoadedRoute to) {
    String why = null;
    if (from == null && to.isScheduled()) {
      why = " has a schedule, and never has two runs at once, so nothing else can start it.";
    } else if (to.collects()) {
      if (from == null) {
        why =
            " collects items, and starts its runs by itself. Hand off to it from a durable step, with no idempotentConsumer on its runs.";
      } else if (!uri.option("delay").isEmpty() || uri.option("join").equalsIgnoreCase("true")) {
        why = " collects items, which have no delay and are no join.";
      }
    } else if (from != null
        && !to.input().option("orderBy").isEmpty()
        && !graph.leadsTo(to, from)) {
      why =
          " orders runs, and this hand-off starts none. Put an idempotentConsumer on "
              + uri.path()
              + RunKeys.SUFFIX
              + " right around it.";
    }
    return Optional.ofNullable(why).map(uri.name()::concat);
  }
}
