package waybill.durable.patterns;

import java.util.List;

/** An expression language that can name the mistakes in an expression without evaluating it. */
public interface CheckedLanguage {
  /**
   * One mistake.
   *
   * @param near text in the route file that marks its line, or empty for the line of the pattern
   */
  record Mistake(String near, String message) {}

  List<Mistake> mistakesIn(String expression);
}
