package waybill.durable.patterns;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import waybill.durable.DeclaredComponent;
import waybill.durable.Sets;

/** The variables and properties that Waybill's endpoints declare that they set. */
final class DeclaredValues {
  private final Map<String, List<Sets>> byScheme = new TreeMap<>();

  DeclaredValues(CamelContext context) {
    for (String scheme : context.getComponentNames()) {
      if (context.hasComponent(scheme) instanceof DeclaredComponent component) {
        byScheme.put(scheme, component.sets());
      }
    }
  }

  /** The variables that some endpoint may set, given those that the routes send to. */
  Stream<String> variables(Set<String> targets) {
    return setBy(targets).filter(DeclaredValues::isVariable).map(Sets::name);
  }

  Set<String> properties(Set<String> targets) {
    return setBy(targets)
        .filter(value -> !isVariable(value))
        .map(Sets::name)
        .collect(Collectors.toSet());
  }

  private static boolean isVariable(Sets value) {
    return value.kind() == Sets.Kind.VARIABLE || value.kind() == Sets.Kind.RESERVED_VARIABLE;
  }

  private Stream<Sets> setBy(Set<String> targets) {
    return byScheme.keySet().stream()
        .flatMap(
            scheme ->
                requireNonNull(byScheme.get(scheme)).stream()
                    .filter(
                        value ->
                            value.by().length == 0
                                || Stream.of(value.by())
                                    .anyMatch(action -> targets.contains(scheme + ":" + action))));
  }

  boolean isReserved(String variable) {
    return byScheme.values().stream()
        .flatMap(List::stream)
        .anyMatch(
            value -> value.kind() == Sets.Kind.RESERVED_VARIABLE && value.name().equals(variable));
  }

  /** A secret property that the text reads, in Simple or jq, if one of these targets sets it. */
  Optional<String> secretIn(String text, List<EndpointUri> targets) {
    return targets.stream()
        .flatMap(
            uri ->
                byScheme.getOrDefault(uri.scheme(), List.of()).stream()
                    .filter(
                        value ->
                            value.kind() == Sets.Kind.SECRET_PROPERTY
                                && List.of(value.by()).contains(uri.path())))
        .map(Sets::name)
        .filter(
            name ->
                Pattern.compile("(exchangeProperty[.\\[]|property\\(\")" + name + "\\b")
                    .matcher(text)
                    .find())
        .findFirst();
  }
}
