package waybill.promise;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Steps of a route, as the maps that become its YAML. */
final class Dsl {
  private static final String STRATEGY =
      "#class:org.apache.camel.processor.aggregate.%sAggregationStrategy";

  private Dsl() {}

  /** Random options of a split or multicast, beside the one that is given. */
  static Map<String, Object> branchOptions(Random random, String option, String value) {
    Map<String, Object> options =
        new TreeMap<>(Map.of(option, value, "streaming", random.nextBoolean()));
    List.of(
            Map.of("parallelProcessing", true),
            Map.of("stopOnException", true),
            Map.<String, Boolean>of())
        .get(random.nextInt(3))
        .forEach(options::put);
    List.of(
            Map.of("aggregationStrategy", STRATEGY.formatted("GroupedBody")),
            Map.of("aggregationStrategy", STRATEGY.formatted("UseLatest")),
            Map.<String, String>of())
        .get(random.nextInt(3))
        .forEach(options::put);
    return options;
  }

  static Object wrongIf(String jq) {
    return nest("filter", Map.of("jq", jq), List.of(to("run:fail?cause=the wrong way")));
  }

  static Object nest(String pattern, Map<String, Object> options, List<Object> steps) {
    Map<String, Object> all = new TreeMap<>(options);
    all.put("steps", steps);
    return Map.of(pattern, all);
  }

  static Object to(String uri) {
    return Map.of("to", uri);
  }

  static Object body(String jq) {
    return Map.of("setBody", Map.of("jq", jq));
  }

  static Object variable(String name, String jq) {
    return Map.of("setVariable", Map.of("name", name, "jq", jq));
  }

  static Object simple(String name, String text) {
    return Map.of("setVariable", Map.of("name", name, "simple", text));
  }
}
