package waybill.durable.patterns;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import waybill.base.settings.LikelyWord;
import waybill.durable.DeclaredEndpoint;

/** Refuses the typing mistakes that Camel would let through, to show only when a run comes by. */
final class TypoChecks {

  private static final Pattern IN_JQ =
      Pattern.compile("\\bvariable\\(\\s*\"(\\w+)\"\\s*\\)(\\s*(?:[!=]=\\s*null|//))?");
  private static final Pattern IN_SIMPLE =
      Pattern.compile("\\$\\{variables?[.\\[]'?(\\w+)(?![\\w:-])()");
  private static final Pattern IN_URL = Pattern.compile("(?<![${])\\{(\\w+)}()");
  private static final Pattern JQ_IN_SIMPLE =
      Pattern.compile(
          "\\$\\{jq\\((?:(?:header|variable|property|exchangeProperty):\\w+,)?([^{}]*)\\)}");

  private final RouteGraph graph;
  private final DeclaredValues declared;
  private final Function<EndpointUri, Optional<DeclaredEndpoint>> endpoints;
  private final RouteRefusals refusals;
  private final CheckedLanguage jq;
  private final Set<String> variables = new TreeSet<>();

  /** Java code, or a name that is itself an expression, may set any variable. */
  private boolean setsOthers;

  TypoChecks(
      CamelContext context,
      RouteGraph graph,
      Function<EndpointUri, Optional<DeclaredEndpoint>> endpoints,
      DeclaredValues declared,
      RouteRefusals refusals) {
    this.endpoints = endpoints;
    this.declared = declared;
    this.graph = graph;
    this.refusals = refusals;
    jq = (CheckedLanguage) context.resolveLanguage("jq");
    for (LoadedRoute route : graph.routes()) {
      route
          .tree()
          .all()
          .flatMap(RouteNode::variablesSet)
          .map(route::resolve)
          .forEach(variables::add);
      declared
          .variables(route.targets().stream().map(EndpointUri::name).collect(toSet()))
          .forEach(variables::add);
      setsOthers |=
          route.tree().all().anyMatch(node -> node.name().matches("bean|process|method"))
              || route.targets().stream().anyMatch(uri -> uri.scheme().equals("bean"));
    }
    setsOthers |= variables.stream().anyMatch(name -> name.contains("{"));
  }

  /** Checks a route that is on, so that all its settings are there. */
  void check(LoadedRoute route) {
    check(route, route.tree(), route.tree());
  }

  /**
   * An expression has no line of its own, so its slips are placed from the pattern that holds it.
   */
  private void check(LoadedRoute route, RouteNode node, RouteNode pattern) {
    if (node.name().equals("jq")) {
      checkJq(pattern, route.resolve(node.text()));
    } else if (node.name().equals("variable")) {
      checkVariable(pattern, route.resolve(node.text()).strip(), false);
    } else if (node.name().equals("to")) {
      checkTarget(node, route.uriOf(node));
    }
    if (node.name().equals("log") || node.option("uri").startsWith("run:")) {
      node.texts()
          .flatMap(text -> declared.secretIn(text, route.targets()).stream())
          .forEach(
              name ->
                  refusals.add(
                      node,
                      "the property "
                          + name
                          + " is a secret, and this would show it to others. Put it only into the mail to its owner."));
    }
    checkVariable(pattern, route.resolve(node.option("variableSend")), false);
    if (!node.name().matches("constant|jq")) {
      for (String text : node.texts().map(route::resolve).toList()) {
        checkVariables(pattern, IN_SIMPLE, text);
        JQ_IN_SIMPLE.matcher(text).results().forEach(found -> checkJq(pattern, found.group(1)));
      }
    }
    node.children().forEach(child -> check(route, child, child.isPattern() ? child : pattern));
  }

  private void checkReads(RouteNode node, DeclaredEndpoint endpoint) {
    Set<String> properties =
        declared.properties(
            graph.routes().stream()
                .flatMap(route -> route.targets().stream())
                .map(EndpointUri::name)
                .collect(toSet()));
    endpoint
        .reads()
        .forEach(
            (name, file) -> {
              if (!variables.contains(name) && !properties.contains(name) && !setsOthers) {
                refusals.add(
                    node,
                    "%s has {%s}, but nothing sets a variable of that name.%s A field of the body is {body.%2$s}."
                        .formatted(file, name, LikelyWord.question(name, variables)));
              }
            });
  }

  private void checkTarget(RouteNode node, EndpointUri uri) {
    endpoints.apply(uri).ifPresent(endpoint -> checkReads(node, endpoint));
    if (uri.scheme().equals("durable") && graph.from(uri.name()).isEmpty() && !refusals.has(node)) {
      List<String> steps =
          graph.routes().stream()
              .filter(LoadedRoute::isStep)
              .map(route -> route.input().path())
              .toList();
      refusals.add(
          node,
          "no route starts from "
              + uri.name()
              + ", so its work would wait for ever."
              + LikelyWord.question(uri.path(), steps));
    } else if (uri.scheme().equals("destination")) {
      Stream.of("path", "query", "follow")
          .forEach(option -> checkVariables(node, IN_URL, uri.option(option)));
      if (!uri.option("successWhen").isBlank()) {
        checkJq(node, uri.option("successWhen"));
      }
      if (uri.option("successWhen").matches("(?s).*\\bvariable\\(.*")) {
        refusals.add(node, "successWhen sees the reply and its headers, but no variables.");
      }
    } else if (uri.scheme().equals("outbox")) {
      checkVariable(node, uri.option("attachments"), false);
    }
  }

  private void checkJq(RouteNode pattern, String expression) {
    if (expression.startsWith("resource:") || expression.contains("{{waybill.")) {
      return;
    }
    for (CheckedLanguage.Mistake mistake : jq.mistakesIn(expression)) {
      if (mistake.near().isEmpty()) {
        refusals.add(pattern, mistake.message());
      } else {
        refusals.add(pattern, mistake.near(), mistake.message());
      }
    }
    checkVariables(pattern, IN_JQ, expression);
  }

  /**
   * The form's first group is the name. Its second is not empty where the route reckons with a
   * null.
   */
  private void checkVariables(RouteNode pattern, Pattern form, String text) {
    form.matcher(text)
        .results()
        .forEach(
            read ->
                checkVariable(
                    pattern, read.group(1), !requireNonNullElse(read.group(2), "").isEmpty()));
  }

  private void checkVariable(RouteNode pattern, String name, boolean mayBeUnset) {
    if (!name.matches("\\w+") || variables.contains(name)) {
      return;
    }
    boolean differsInCase = variables.stream().anyMatch(name::equalsIgnoreCase);
    boolean looksMistyped =
        differsInCase || (name.length() > 4 && LikelyWord.of(name, variables).isPresent());
    if (looksMistyped || !(mayBeUnset || setsOthers)) {
      refusals.add(
          pattern,
          name,
          "nothing sets the variable "
              + name
              + ", so it would always be null."
              + LikelyWord.question(name, variables));
    }
  }
}
