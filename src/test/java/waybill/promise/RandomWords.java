package waybill.promise;

import static waybill.promise.Dsl.body;
import static waybill.promise.Dsl.nest;
import static waybill.promise.Dsl.to;
import static waybill.promise.Dsl.variable;
import static waybill.promise.Dsl.wrongIf;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The steps that a {@link RandomFlow} puts around others, and that have no effect of their own. */
final class RandomWords {
  private RandomWords() {}

  /**
   * Stores the position before the steps, and fails the run unless it is there afterwards, and was
   * not before.
   */
  static List<Object> stored(String name, List<Object> between) {
    String key = "?key=" + name + "-${variable.at}";
    List<Object> steps =
        new ArrayList<>(
            List.of(
                to("store:get" + key),
                wrongIf(". != null"),
                body("[variable(\"at\")]"),
                to("store:put" + key)));
    steps.addAll(between);
    steps.addAll(List.of(to("store:get" + key), wrongIf(". != [variable(\"at\")]")));
    return steps;
  }

  /**
   * Runs the steps for each item of a batch, at the item's position, which is also its instance.
   */
  static List<Object> eachItem(String instance, List<Object> steps) {
    List<Object> each =
        new ArrayList<>(List.of(variable("at", ".[0]"), variable(instance, ".[0]")));
    each.addAll(steps);
    return List.of(nest("split", Map.of("jq", "."), each));
  }

  static List<Object> chosen(List<Object> steps) {
    return List.of(
        Map.of(
            "choice",
            Map.of(
                "when",
                List.of(
                    Map.of("jq", "false", "steps", List.of(to("run:fail?cause=the wrong way")))),
                "otherwise",
                Map.of("steps", steps))));
  }

  static List<Object> caught(List<Object> steps, List<Object> handler) {
    steps.add(
        Map.of(
            "throwException",
            Map.of("exceptionType", "java.lang.ArithmeticException", "message", "expected")));
    steps.add(
        nest("doCatch", Map.of("exception", List.of("java.lang.ArithmeticException")), handler));
    return List.of(nest("doTry", Map.of(), steps));
  }

  static List<Object> finished(List<Object> steps) {
    steps.add(
        nest("doFinally", Map.of(), List.of(Map.of("removeProperties", Map.of("pattern", "W*")))));
    return List.of(nest("filter", Map.of("jq", "true"), List.of(nest("doTry", Map.of(), steps))));
  }
}
