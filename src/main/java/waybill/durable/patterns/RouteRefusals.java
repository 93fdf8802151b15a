package waybill.durable.patterns;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.camel.CamelContext;
import waybill.base.settings.Misconfigured;

/** What is wrong with the routes, each with its file and line. */
public final class RouteRefusals {
  private final SourceLines source;
  private final Set<String> lines = new LinkedHashSet<>();
  private final Set<RouteNode> refused = new HashSet<>();

  RouteRefusals(CamelContext context) {
    this.source = new SourceLines(context);
  }

  void add(RouteNode node, String text) {
    refused.add(node);
    lines.add("in " + source.placeOf(node) + ": " + text);
  }

  /**
   * Adds a refusal at the first place where the word is written. This is for settings that apply to
   * a route but may stand in any file, such as an error handler.
   */
  void addAt(String word, String text) {
    lines.add("in " + source.firstOf(word).orElse("a route file") + ": " + text);
  }

  boolean has(RouteNode node) {
    return refused.contains(node);
  }

  /** Throws one message that names them all. */
  void requireNone() {
    if (!lines.isEmpty()) {
      throw new Misconfigured(message(lines));
    }
  }

  public static String message(Collection<String> refusals) {
    return "Waybill cannot start with these routes:\n"
        + String.join("\n", refusals).indent(2).stripTrailing();
  }

  /** A route file's location, from the folder {@code routes} on. */
  public static String fileName(String location) {
    return location.replaceFirst(".*(?=routes/)", "");
  }

  /** Adds a refusal at the line where the word stands in the node. */
  void add(RouteNode node, String word, String text) {
    lines.add("in " + source.placeOf(node, word) + ": " + text);
  }
}
