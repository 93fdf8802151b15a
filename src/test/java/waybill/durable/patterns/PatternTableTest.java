package waybill.durable.patterns;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.camel.model.ProcessorDefinition;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.testing.OneDatabase;

/** Holds the table of patterns against Camel's own model, and against the manual. */
@OneDatabase
class PatternTableTest {
  private static String resource(String name) throws IOException {
    try (InputStream in = ProcessorDefinition.class.getResourceAsStream(name)) {
      return in == null ? "" : new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Camel's description of each pattern that can be a step of a route, by name. */
  private static Map<String, JsonNode> camelsPatterns() throws Exception {
    Map<String, JsonNode> patterns = new TreeMap<>();
    for (String name :
        resource("/META-INF/services/org/apache/camel/model.properties").lines().toList()) {
      for (String folder : List.of("", "cloud/")) {
        String json =
            name.matches("\\w+")
                ? resource("/META-INF/org/apache/camel/model/" + folder + name + ".json")
                : "";
        if (!json.isEmpty()
            && ProcessorDefinition.class.isAssignableFrom(
                Class.forName(Json.parse(json).at("/model/javaType").asText()))) {
          patterns.put(name, Json.parse(json));
        }
      }
    }
    return patterns;
  }

  private static List<String> refusals(String pattern, String option) {
    return PatternTable.refusals(
            new RouteNode(pattern, Map.of(option, "true"), "", List.of(), true, "", 0))
        .toList();
  }

  @Test
  void everyPatternOfCamelsModelIsKeptOrRefused() throws Exception {
    assertThat(
            Stream.concat(
                PatternTable.KEPT.keySet().stream(), PatternTable.REFUSED.keySet().stream()))
        .containsExactlyInAnyOrderElementsOf(camelsPatterns().keySet());
  }

  @Test
  void aPatternOrOptionThatNobodyHasClassifiedIsRefused() {
    assertThat(refusals("teleport", "disabled"))
        .singleElement()
        .asString()
        .contains("not known to keep the promise");
    assertThat(refusals("split", "teleport"))
        .singleElement()
        .asString()
        .contains("not known to keep the promise");
  }

  @Test
  void theManualListsEachPatternAndEachRefusedOption() throws Exception {
    String page = Files.readString(Path.of("docs/routes.md"));
    String kept = page.replaceFirst("(?s).*### Kept(.*)### Refused.*", "$1");
    String refused = page.replaceFirst("(?s).*### Refused(.*?)\n## .*", "$1");

    assertThat(PatternTable.KEPT.keySet())
        .allMatch(name -> name.equals("route") || kept.contains("`" + name + "`"));
    assertThat(PatternTable.REFUSED.keySet()).allMatch(name -> refused.contains("`" + name + "`"));
    camelsPatterns()
        .forEach(
            (name, model) -> {
              if (PatternTable.KEPT.containsKey(name)) {
                assertThat(
                        model
                            .path("properties")
                            .propertyStream()
                            .filter(
                                option ->
                                    option.getValue().path("kind").asText().equals("attribute"))
                            .map(Map.Entry::getKey))
                    .as(name)
                    .filteredOn(
                        option ->
                            !Set.of("id", "note", "description").contains(option)
                                && !refusals(name, option).isEmpty())
                    .allMatch(option -> refused.contains("`" + option + "`"));
              }
            });
  }
}
