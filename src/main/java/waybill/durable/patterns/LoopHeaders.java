package waybill.durable.patterns;

import static java.util.stream.Collectors.toSet;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Refuses a header that is set before a loop of calls. A call uses up the headers that it sends.
 */
final class LoopHeaders {
  private LoopHeaders() {}

  /** Checks the steps that stand directly inside the node. */
  static void check(RouteNode block, RouteRefusals refusals) {
    Set<String> pending = new LinkedHashSet<>();
    for (RouteNode step : block.children()) {
      boolean calls =
          step.all()
              .anyMatch(
                  node ->
                      node.name().equals("to") && node.option("uri").startsWith("destination:"));
      if (calls && step.name().equals("loop") && !step.option("copy").equals("true")) {
        pending.removeAll(headersSetIn(step));
        pending.forEach(
            header ->
                refusals.add(
                    step,
                    "the header "
                        + header
                        + " goes with one call only, so this loop's later rounds would lack it. Set it inside the loop."));
      }
      if (calls || step.name().startsWith("removeHeader")) {
        pending.clear();
      } else if (step.name().startsWith("setHeader")) {
        pending.addAll(headersSetIn(step));
      }
    }
  }

  private static Set<String> headersSetIn(RouteNode step) {
    return step.all()
        .filter(node -> node.name().equals("setHeader"))
        .map(node -> node.option("name"))
        .collect(toSet());
  }
}
