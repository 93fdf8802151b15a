package waybill.durable.patterns;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One element of Camel's route model, whichever DSL it was written in: a pattern, an expression, or
 * a part of either.
 *
 * @param name as the DSL spells it, such as {@code split} or {@code jq}
 * @param options those that differ from Camel's defaults
 * @param text an expression's source, or empty
 * @param isPattern it is a step of the route, and not a part of one
 * @param file empty for a node of a routeConfiguration, for which Camel keeps none
 * @param line as Camel has it, which {@link SourceLines} makes exact
 */
record RouteNode(
    String name,
    Map<String, String> options,
    String text,
    List<RouteNode> children,
    boolean isPattern,
    String file,
    int line) {

  /** This node and all below it, in the order of the file. */
  Stream<RouteNode> all() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(RouteNode::all));
  }

  /** The option's value, or empty. */
  String option(String key) {
    return options.getOrDefault(key, "");
  }

  /** The names of the variables that this node sets. */
  Stream<String> variablesSet() {
    if (name.equals("setVariables")) {
      return children.stream().flatMap(RouteNode::variablesSet);
    }
    String own =
        switch (name) {
          case "setVariable" -> option("name");
          case "convertVariableTo" -> option("toName");
          case "to" ->
              option("uri").matches("(?s)(read|write|store|approval):.*")
                  ? EndpointUri.of(option("uri")).option("into")
                  : option("variableReceive");
          default -> option("variableReceive");
        };
    return Stream.of(own).filter(variable -> !variable.isEmpty());
  }

  /** Gives a canonical text of the node and its children, without their files and lines. */
  String source() {
    return name + options + text + children.stream().map(RouteNode::source).toList();
  }

  /** Everything that the route's author wrote in this node. */
  Stream<String> texts() {
    return Stream.concat(options.values().stream(), Stream.of(text));
  }
}
