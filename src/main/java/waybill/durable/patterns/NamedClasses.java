package waybill.durable.patterns;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.camel.spi.ClassResolver;

/**
 * Refuses the Java classes that a route names and this program lacks, which Camel would report
 * without their name or line.
 */
public final class NamedClasses {
  public static final String ONLY_LISTED =
      "The native binary has only the classes that docs/routes.md lists. Use one of those, or run the JVM package.";

  private static final Set<String> OPTIONS =
      Set.of("beanType", "type", "exceptionType", "resultType", "unmarshalType", "collectionType");
  private static final String INSTANCE = "#class:";

  private NamedClasses() {}

  /** Checks a pattern and its parts, such as expressions, but not the patterns nested in it. */
  static Stream<String> refusals(ClassResolver classes, RouteNode node) {
    boolean binary = System.getProperty("org.graalvm.nativeimage.imagecode") != null;
    List<String> refusals = new ArrayList<>();
    Map<String, String> texts = new TreeMap<>(node.options());
    texts.put(node.name(), node.text());
    texts.forEach(
        (option, text) -> {
          boolean instance = text.startsWith(INSTANCE);
          String name = text.substring(instance ? INSTANCE.length() : 0).strip();
          if ((instance || OPTIONS.contains(option) || option.equals("exception"))
              && name.matches("[\\w$]+(\\.[\\w$]+)+")) {
            Class<?> type = classes.resolveClass(name);
            // The native binary can resolve many classes whose methods it does not include.
            if (type == null
                || (binary
                    && (instance || option.equals("beanType"))
                    && type.getDeclaredMethods().length == 0)) {
              refusals.add("there is no class " + name + (binary ? " here. " + ONLY_LISTED : "."));
            }
          }
        });
    if (binary && node.options().getOrDefault("uri", "").matches("(?s)sql:.*[?&]outputClass=.*")) {
      refusals.add(
          "the native binary has no outputClass for sql:. Leave it out, and each row is a map.");
    }
    return Stream.concat(
        refusals.stream(),
        node.children().stream()
            .filter(part -> !part.isPattern())
            .flatMap(part -> refusals(classes, part)));
  }
}
