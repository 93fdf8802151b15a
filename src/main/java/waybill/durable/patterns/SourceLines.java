package waybill.durable.patterns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.model.Model;
import org.apache.camel.model.RouteConfigurationDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;

/** Finds where a node is written. */
record SourceLines(CamelContext context) {
  /** Gives the node's file and line, such as {@code routes/lead.camel.yaml, line 12}. */
  String placeOf(RouteNode node) {
    if (node.file().isEmpty()) {
      return files()
          .flatMap(file -> near(file, node).stream())
          .findFirst()
          .or(() -> firstOf(node.name()))
          .orElse("a routeConfiguration");
    }
    return near(node.file(), node).orElse(place(node.file(), node.line()));
  }

  /** Finds where a word is first written, for elements whose line Camel does not keep. */
  Optional<String> firstOf(String name) {
    return files()
        .flatMap(
            file -> {
              List<String> lines = lines(file);
              return IntStream.rangeClosed(1, lines.size())
                  .filter(at -> begins(lines.get(at - 1), name, ""))
                  .mapToObj(at -> place(file, at));
            })
        .findFirst();
  }

  /**
   * Finds the line with the node's name. Camel gives the line on which the node's value begins, or
   * the line before it if the value is in braces.
   */
  private Optional<String> near(String file, RouteNode node) {
    List<String> lines = lines(file);
    String name = node.name().equals("route") ? "(route|from)" : node.name();
    int line = Math.min(node.line(), lines.size());
    boolean isPlain =
        line > 0
            && node.options().containsKey("uri")
            && lines.get(line - 1).contains(node.option("uri"));
    if (line >= 0 && line < lines.size() && !isPlain && begins(lines.get(line), name, "\\s*\\{")) {
      return Optional.of(place(file, line + 1));
    }
    return IntStream.rangeClosed(1, line)
        .filter(at -> begins(lines.get(at - 1), name, ""))
        .boxed()
        .max(Comparator.naturalOrder())
        .map(at -> place(file, at));
  }

  private static boolean begins(String line, String name, String value) {
    return Pattern.compile("^[^#]*(<%1$s\\b%2$s|\\b%1$s[\"']?\\s*:%2$s)".formatted(name, value))
        .matcher(line)
        .find();
  }

  /** Gives the files of the routes, beginning with those that have a routeConfiguration. */
  private Stream<String> files() {
    Model model = context.getCamelContextExtension().getContextPlugin(Model.class);
    return Stream.concat(
            model.getRouteConfigurationDefinitions().stream()
                .map(RouteConfigurationDefinition::getResource),
            model.getRouteDefinitions().stream().map(RouteDefinition::getResource))
        .filter(Objects::nonNull)
        .map(Resource::getLocation)
        .distinct();
  }

  private List<String> lines(String file) {
    try (InputStream in = ResourceHelper.resolveMandatoryResourceAsInputStream(context, file)) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      // The caller falls back to the line that Camel gave.
      return List.of();
    }
  }

  private static String place(String file, int line) {
    return RouteRefusals.fileName(file) + ", line " + line;
  }

  /** The place of a word that stands in the node, whose text may go on for many lines. */
  String placeOf(RouteNode node, String word) {
    String start = placeOf(node);
    if (node.file().isEmpty()) {
      return start;
    }
    List<String> lines = lines(node.file());
    return IntStream.rangeClosed(
            Math.max(1, Integer.parseInt(start.replaceFirst(".* ", ""))), lines.size())
        .filter(at -> lines.get(at - 1).contains(word))
        .mapToObj(at -> place(node.file(), at))
        .findFirst()
        .orElse(start);
  }
}
