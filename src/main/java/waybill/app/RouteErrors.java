package waybill.app;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;

/** A route that cannot be loaded, in an integrator's terms. */
final class RouteErrors {
  private RouteErrors() {}

  /**
   * Each distinct message in the chain: the outer name the file or route, the inner the mistake.
   */
  static String describe(Throwable failure) {
    List<String> messages = new ArrayList<>();
    for (Throwable each = failure; each != null; each = each.getCause()) {
      String message = requireNonNullElse(each.getMessage(), each.toString());
      if (!message.equals(String.valueOf(each.getCause()))
          && messages.stream().noneMatch(m -> m.contains(message))) {
        messages.add(message);
      }
    }
    return "Waybill cannot start with these routes:\n"
        + String.join("\n", messages).indent(2).stripTrailing();
  }
}
