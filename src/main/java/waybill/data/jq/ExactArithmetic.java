package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.exception.JsonQueryTypeException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeComparator;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.operators.ComparisonOperator;
import waybill.base.Json;
import waybill.base.PlainDecimal;

/**
 * One of jq's operators, with decimal numbers in place of the library's doubles. The library's own
 * operator still serves other values, and nan and infinite, which no decimal can hold.
 */
record ExactArithmetic(BinaryOperator library) implements BinaryOperator {
  /** jq's order of all values. */
  static final Comparator<JsonNode> ORDER =
      new JsonNodeComparator() {
        @Override
        protected int compareNumberNode(JsonNode left, JsonNode right) {
          if (isExact(left) && isExact(right)) {
            return left.decimalValue().compareTo(right.decimalValue());
          }
          // Beside nan or infinite, a decimal's size plays no part.
          return super.compareNumberNode(
              isExact(left) ? of(BigDecimal.ZERO) : left,
              isExact(right) ? of(BigDecimal.ZERO) : right);
        }
      };

  /** The digits, beyond its whole part, at which a result that never ends is rounded. */
  private static final int PRECISION = 34;

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,9})?");

  @Override
  public String image() {
    return library.image();
  }

  @Override
  public JsonNode apply(ObjectMapper mapper, JsonNode left, JsonNode right)
      throws JsonQueryException {
    if (library instanceof ComparisonOperator) {
      return BooleanNode.valueOf(comparison().test(ORDER.compare(left, right)));
    }
    if (isExact(left) && isExact(right)) {
      return of(calculate(decimal(left), decimal(right)));
    }
    if (left.isArray() && right.isArray() && image().equals("-")) {
      Set<JsonNode> unwanted = new TreeSet<>(ORDER);
      right.forEach(unwanted::add);
      ArrayNode rest = Json.array();
      return rest.addAll(left.valueStream().filter(item -> !unwanted.contains(item)).toList());
    }
    if (image().equals("+")) {
      JqLimits.require(
          left.isArray() ? (long) left.size() + right.size() : 0, length(left) + length(right));
    } else if (image().equals("*")) {
      JqLimits.require(
          0,
          right.isNumber()
              ? length(left) * right.asDouble()
              : left.isNumber() ? length(right) * left.asDouble() : 0);
    }
    return library.apply(mapper, BodyInput.requireReadable(left), BodyInput.requireReadable(right));
  }

  private static double length(JsonNode value) {
    return value.isTextual() ? value.asText().length() : 0;
  }

  private IntPredicate comparison() {
    return switch (image()) {
      case "==" -> order -> order == 0;
      case "!=" -> order -> order != 0;
      case "<" -> order -> order < 0;
      case "<=" -> order -> order <= 0;
      case ">" -> order -> order > 0;
      default -> order -> order >= 0;
    };
  }

  private BigDecimal calculate(BigDecimal left, BigDecimal right) throws JsonQueryException {
    return switch (image()) {
      case "+" -> left.add(right);
      case "-" -> left.subtract(right);
      case "*" -> left.multiply(right);
      case "/" -> divide(left, right);
      default -> {
        // jq drops the fractions first.
        BigInteger divisor = right.toBigInteger();
        if (divisor.signum() == 0) {
          throw byZero(left);
        }
        yield new BigDecimal(left.toBigInteger().remainder(divisor));
      }
    };
  }

  private static BigDecimal divide(BigDecimal left, BigDecimal right) throws JsonQueryException {
    if (right.signum() == 0) {
      throw byZero(left);
    }
    try {
      return left.divide(right);
    } catch (ArithmeticException neverEnds) {
      int whole = left.precision() - left.scale() - (right.precision() - right.scale());
      return left.divide(right, new MathContext(Math.max(0, whole) + PRECISION));
    }
  }

  private static JsonQueryException byZero(BigDecimal dividend) {
    return new JsonQueryException(dividend.toPlainString() + " cannot be divided by zero");
  }

  /** Exact for a whole exponent. Any other gives the digits that a double has. */
  static JsonNode power(JsonNode base, JsonNode exponent) throws JsonQueryException {
    if (!isExact(base) || !isExact(exponent) || !of(decimal(exponent)).isInt()) {
      return of(Math.pow(number(base).asDouble(), number(exponent).asDouble()));
    }
    BigDecimal factor = decimal(base).stripTrailingZeros();
    long times = Math.abs(exponent.longValue());
    if (times * (factor.precision() + Math.abs(factor.scale())) > 100L * PlainDecimal.MOST_DIGITS) {
      throw PlainDecimal.tooLong(Json.asText(base) + " to the power of " + Json.asText(exponent));
    }
    BigDecimal product = factor.pow((int) times);
    return of(exponent.intValue() < 0 ? divide(BigDecimal.ONE, product) : product);
  }

  static JsonNode squareRoot(JsonNode value) throws JsonQueryException {
    if (!isExact(value) || decimal(value).signum() < 0) {
      return of(Math.sqrt(number(value).asDouble()));
    }
    BigDecimal square = decimal(value);
    int whole = Math.max(0, square.precision() - square.scale());
    return of(square.sqrt(new MathContext(whole + PRECISION)));
  }

  static JsonNode round(JsonNode value, RoundingMode mode) throws JsonQueryException {
    return change(value, number -> number.setScale(0, mode));
  }

  static JsonNode negate(JsonNode value) throws JsonQueryException {
    return isExact(value) ? change(value, BigDecimal::negate) : of(-number(value).asDouble());
  }

  static JsonNode abs(JsonNode value) throws JsonQueryException {
    return isExact(value) ? change(value, BigDecimal::abs) : of(Math.abs(number(value).asDouble()));
  }

  private static JsonNode change(JsonNode value, UnaryOperator<BigDecimal> how)
      throws JsonQueryException {
    return isExact(value) ? of(how.apply(decimal(value))) : number(value);
  }

  /** A number as it is written, with any zeros after its point. */
  static JsonNode parse(String text) throws JsonQueryException {
    if (text.length() > 2 * PlainDecimal.MOST_DIGITS) {
      throw PlainDecimal.tooLong(text.substring(0, 20) + "...");
    } else if (!NUMBER.matcher(text).matches()) {
      throw new JsonQueryException("%s is not a number", Json.of(text));
    }
    BigDecimal number = PlainDecimal.bounded(new BigDecimal(text));
    return number.scale() > 0 ? DecimalNode.valueOf(number) : of(number);
  }

  /** A result, without zeros at the end of its fraction. */
  static JsonNode of(BigDecimal number) {
    BigDecimal shortest =
        PlainDecimal.bounded(number.scale() > 0 ? number.stripTrailingZeros() : number);
    if (shortest.scale() > 0) {
      return DecimalNode.valueOf(shortest);
    }
    BigInteger whole = shortest.toBigInteger();
    return whole.bitLength() < Long.SIZE
        ? JsonNodeUtils.asNumericNode(whole.longValue())
        : Json.array().numberNode(whole);
  }

  static JsonNode of(double number) {
    return Double.isFinite(number) ? of(BigDecimal.valueOf(number)) : DoubleNode.valueOf(number);
  }

  static BigDecimal decimal(JsonNode value) throws JsonQueryException {
    if (!isExact(value)) {
      throw new JsonQueryTypeException("%s is not a finite number", value);
    }
    return PlainDecimal.bounded(value.decimalValue());
  }

  static JsonNode number(JsonNode value) throws JsonQueryException {
    if (!value.isNumber()) {
      throw new JsonQueryTypeException("%s is not a number", value);
    }
    return value;
  }

  /** Whether it is a number other than nan and infinite. */
  static boolean isExact(JsonNode value) {
    return (value.isDouble() || value.isFloat())
        ? Double.isFinite(value.doubleValue())
        : value.isNumber();
  }
}
