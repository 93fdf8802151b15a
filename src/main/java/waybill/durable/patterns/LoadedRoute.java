package waybill.durable.patterns;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.model.RouteDefinition;
import waybill.durable.journal.BodyOrigin;

/** One route that Camel has loaded, and the endpoints that it names. */
public final class LoadedRoute {
  private final RouteDefinition definition;
  private final CamelContext context;
  private final RouteNode tree;
  private final EndpointUri input;
  private final List<EndpointUri> targets;

  LoadedRoute(RouteDefinition definition, CamelContext context) {
    this.context = context;
    this.definition = definition;
    this.tree = RouteTreeWriter.treeOf(definition);
    this.input = EndpointUri.of(resolve(definition.getInput().getEndpointUri()));
    this.targets = tree.all().filter(node -> node.name().equals("to")).map(this::uriOf).toList();
  }

  public RouteDefinition definition() {
    return definition;
  }

  public EndpointUri input() {
    return input;
  }

  /** The endpoints that it sends to. */
  public List<EndpointUri> targets() {
    return targets;
  }

  RouteNode tree() {
    return tree;
  }

  EndpointUri uriOf(RouteNode node) {
    return EndpointUri.of(resolve(node.option("uri")));
  }

  /** The text with a template's parameters and the settings filled in, as far as they exist. */
  String resolve(String text) {
    String filled = text;
    for (Map.Entry<String, Object> parameter :
        requireNonNullElse(definition.getTemplateParameters(), Map.<String, Object>of())
            .entrySet()) {
      filled =
          filled.replace("{{" + parameter.getKey() + "}}", String.valueOf(parameter.getValue()));
    }
    try {
      return requireNonNullElse(context.resolvePropertyPlaceholders(filled), filled);
    } catch (IllegalArgumentException missing) {
      return filled;
    }
  }

  /** Names the route by its id, or else by its file and line. Its input URI may hold a secret. */
  public String label() {
    return definition.hasCustomIdAssigned()
        ? definition.getRouteId()
        : "in " + new SourceLines(context).placeOf(tree);
  }

  public boolean isStep() {
    return input.scheme().equals("durable");
  }

  /**
   * Gives a canonical text of the route's steps, without its input's options, comments and layout.
   */
  String source() {
    return tree.children().stream().filter(RouteNode::isPattern).map(RouteNode::source).toList()
        + " "
        + new TreeMap<>(requireNonNullElse(definition.getTemplateParameters(), Map.of()));
  }

  /** Whether the last thing that changes the body before each hand-off to the step builds one. */
  boolean buildsBodyFor(LoadedRoute step) {
    boolean built = false;
    boolean isItem = false;
    for (RouteNode node : tree.all().toList()) {
      if (node.name().equals("to") && uriOf(node).name().equals(step.input.name()) && !built) {
        return false;
      } else if (BodyOrigin.BUILDERS.contains(node.name())) {
        built = true;
        isItem = false;
      } else if (node.name().equals("split")) {
        built = true;
        isItem = true;
      } else if ((isItem && node.name().matches("setVariables?|idempotentConsumer"))
          || (node.name().equals("to") && !uriOf(node).scheme().matches("durable|run|log"))) {
        built = false;
      }
    }
    return true;
  }

  /** Whether it has a handler that does more than redeliver. */
  boolean catchesFailures() {
    return tree.all()
        .anyMatch(
            node ->
                node.name().matches("doCatch|handled|continued")
                    || (node.name().equals("onException")
                        && node.children().stream().anyMatch(RouteNode::isPattern)));
  }

  /** Everything that its author wrote, piece by piece. */
  public Stream<String> texts() {
    return tree.all().flatMap(RouteNode::texts);
  }

  /** Whether this route passes work to the other. */
  public boolean feeds(LoadedRoute other) {
    String name = other.input.name();
    return !equals(other)
        && (sendsTo(other)
            || input.option("undo").equals(name)
            || input.option("check").equals(name));
  }

  boolean sendsTo(LoadedRoute other) {
    return (other.isStep() || other.input.scheme().equals("direct"))
        && targets.stream().map(EndpointUri::name).anyMatch(other.input.name()::equals);
  }

  /** Whether work can reach the route other than from another route. */
  public boolean isEntrance() {
    return input.option("api").equals("true")
        || !input.option("event").isEmpty()
        || isScheduled()
        || webhook().isPresent();
  }

  public boolean isScheduled() {
    return isStep() && !collects() && !(input.option("every") + input.option("cron")).isEmpty();
  }

  boolean collects() {
    return isStep() && !input.option("collect").isEmpty();
  }

  /** How the webhook that starts it is signed, if one does. */
  public Optional<String> webhook() {
    return Optional.of(input.option("webhook").strip().toLowerCase(Locale.ROOT))
        .filter(signing -> isStep() && !signing.isEmpty());
  }
}
