package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.PlainDecimal;
import waybill.durable.ExpressionFailure;

/** A jq expression in a route: as a mapping, as a condition, or as the items of a split. */
final class JqExpression extends ExpressionAdapter {
  private final CompiledJq program;
  private final Scope functions;
  private final Expression source;
  private final Clock clock;

  JqExpression(CompiledJq program, Scope functions, Expression source, Clock clock) {
    this.clock = clock;
    this.program = program;
    this.functions = functions;
    this.source = source;
  }

  /** A string is plain text and a number is Java's, so either can be a header or an SQL value. */
  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    return Json.value(run(exchange, JqExpression::only));
  }

  @Override
  public boolean matches(Exchange exchange) {
    return run(exchange, JqExpression::truth);
  }

  /** Always gives a list, because Camel would split a text at commas, and an object into values. */
  Expression items() {
    return new ExpressionAdapter() {
      @Override
      public Object evaluate(Exchange exchange) {
        return run(exchange, results -> itemsIn(results).stream().map(JqExpression::item).toList());
      }

      @Override
      public String toString() {
        return program.text();
      }
    };
  }

  private static JsonNode only(List<JsonNode> results) {
    if (results.isEmpty()) {
      throw BodyInput.stop("it gave no result. If none is right, say what stands in with // null");
    } else if (results.size() > 1) {
      throw BodyInput.stop(
          "it gave " + results.size() + " results where one is needed. For a list, put it in [ ]");
    }
    return BodyInput.requireWritable(results.get(0));
  }

  private static boolean truth(List<JsonNode> results) {
    long holding = 0;
    for (JsonNode result : results) {
      holding +=
          JsonNodeUtils.asBoolean(result.isNull() ? result : BodyInput.requireReadable(result))
              ? 1
              : 0;
    }
    if (holding > 0 && holding < results.size()) {
      throw BodyInput.stop("some of its results are true and some false. Use any or all");
    }
    return holding > 0;
  }

  private List<JsonNode> itemsIn(List<JsonNode> results) {
    if (program.gives() == ResultCount.STREAM || results.isEmpty()) {
      return results;
    } else if (program.gives() == ResultCount.UNCERTAIN) {
      if (results.stream().anyMatch(JsonNode::isArray)) {
        throw BodyInput.stop(
            "it gave a list, which may be one item or hold the items."
                + " For one item, put the expression in [ ]. Otherwise end it with | .[]");
      }
      return results;
    }
    JsonNode list = BodyInput.requireJson(results.size() == 1 ? results.get(0) : only(results));
    if (!list.isArray()) {
      throw BodyInput.stop(
          "a split needs a list, and it gave "
              + (list.isNull()
                  ? "null. If that means no items, add // []"
                  : "one " + JsonNodeUtils.typeOf(list) + ". For one item, put it in [ ]"));
    }
    return list.valueStream().toList();
  }

  /** Camel would skip a Java null, and a string stays JSON, as it is in its list. */
  private static Object item(JsonNode item) {
    JsonNode writable = BodyInput.requireWritable(item);
    Object value = writable.isTextual() ? null : Json.value(writable);
    return value == null ? writable : value;
  }

  private <T> T run(Exchange exchange, Function<List<JsonNode>, T> meaning) {
    try (var unused = new JqLimits(exchange, clock)) {
      Object value = source.evaluate(exchange, Object.class);
      JsonNode in = BodyInput.read(exchange, value, ValueConversions.typeOf(exchange, value));
      Scope scope = MessageFunctions.scopeFor(functions, exchange);
      return meaning.apply(FunctionScope.results(program.tree(), scope, in));
    } catch (BodyInput.Stop stop) {
      throw new ExpressionFailure(program.text(), stop.kind, stop);
    } catch (PlainDecimal.TooLong e) {
      throw new ExpressionFailure(program.text(), ExpressionFailure.Kind.UNUSABLE, e);
    } catch (JsonQueryException | RuntimeException e) {
      throw new ExpressionFailure(program.text(), ExpressionFailure.Kind.ERROR, e);
    } catch (StackOverflowError e) {
      throw new ExpressionFailure(
          program.text(), ExpressionFailure.Kind.UNUSABLE, BodyInput.stop("it recurses too deep"));
    }
  }

  @Override
  public String toString() {
    return "jq(" + Causes.line(program.text()) + ")";
  }
}
