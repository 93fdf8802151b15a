package waybill.data.jq;

import static waybill.data.jq.FunctionScope.VERSION;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.operators.PlusOperator;

/** The functions that calculate, by {@link ExactArithmetic}. */
final class NumberFunctions {
  private static final ExactArithmetic PLUS = new ExactArithmetic(new PlusOperator());

  /** The library calculates these with doubles. They keep a double's digits. */
  private static final String APPROXIMATE =
      "acos asin atan cbrt cos cosh exp expm1 log log10 log1p log2 sin sinh tan tanh";

  private NumberFunctions() {}

  static void addTo(FunctionScope functions) {
    Map.of(
            "floor", RoundingMode.FLOOR,
            "ceil", RoundingMode.CEILING,
            "round", RoundingMode.HALF_UP,
            "trunc", RoundingMode.DOWN)
        .forEach((name, mode) -> functions.add(name, in -> ExactArithmetic.round(in, mode)));
    functions.add("abs", ExactArithmetic::abs);
    functions.add("fabs", ExactArithmetic::abs);
    functions.add("sqrt", ExactArithmetic::squareRoot);
    functions.add("pow", 2, (in, values) -> ExactArithmetic.power(values.get(0), values.get(1)));
    functions.add(
        "isinfinite", in -> !ExactArithmetic.isExact(in) && Double.isInfinite(in.asDouble()));
    functions.add(
        "tonumber", in -> in.isNumber() ? in : ExactArithmetic.parse(FunctionScope.string(in)));
    for (String name : APPROXIMATE.split(" ", -1)) {
      approximate(functions, name, 0);
    }
    approximate(functions, "atan2", 2);
    Function length = functions.root().getFunction("length", 0);
    functions.addGenerator(
        "length",
        0,
        (scope, in, values, output) -> {
          if (in.isNumber()) {
            output.emit(ExactArithmetic.abs(in));
          } else {
            JsonNode known = in.isNull() ? BodyInput.requireJson(in) : in;
            length.apply(scope, List.of(), known, null, (size, at) -> output.emit(size), VERSION);
          }
        });
    for (int arity = 1; arity <= 3; arity++) {
      functions.addGenerator("range", arity, range());
    }
    functions.define(
        """
        def exp10: pow(10; .);
        def exp2: pow(2; .);
        def add(items): reduce items as $item (null; . + $item);
        def add: add(.[]);
        """);
  }

  private static void approximate(FunctionScope functions, String name, int arity) {
    Function library = functions.root().getFunction(name, arity);
    functions
        .root()
        .addFunction(
            name,
            arity,
            (scope, arguments, in, path, output, version) ->
                library.apply(
                    scope,
                    arguments,
                    in,
                    path,
                    (value, at) -> output.emit(ExactArithmetic.of(value.asDouble()), null),
                    version));
  }

  private static FunctionScope.Generator range() {
    return (scope, in, bounds, output) -> {
      JsonNode next =
          bounds.size() == 1 ? IntNode.valueOf(0) : ExactArithmetic.number(bounds.get(0));
      JsonNode end = ExactArithmetic.number(bounds.get(bounds.size() == 1 ? 0 : 1));
      JsonNode step = bounds.size() == 3 ? bounds.get(2) : IntNode.valueOf(1);
      int direction = ExactArithmetic.decimal(step).signum();
      if (direction == 0 || !ExactArithmetic.isExact(next)) {
        throw new JsonQueryException("this range would never end");
      }
      while (Integer.signum(ExactArithmetic.ORDER.compare(end, next)) == direction) {
        output.emit(next);
        next = PLUS.apply(scope.getObjectMapper(), next, step);
      }
    };
  }
}
