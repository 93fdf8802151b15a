package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.exception.JsonQueryBreakException;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.functions.DelPathsFunction;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.internal.operators.AlternativeOperator;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.tree.ArrayConstruction;
import net.thisptr.jackson.jq.internal.tree.AssignPipeComponent;
import net.thisptr.jackson.jq.internal.tree.FormattingFilter;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.IdentifierKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.NegativeExpression;
import net.thisptr.jackson.jq.internal.tree.RecursionOperator;
import net.thisptr.jackson.jq.internal.tree.StringInterpolation;
import net.thisptr.jackson.jq.internal.tree.StringKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.ThisObject;
import net.thisptr.jackson.jq.internal.tree.TryCatch;
import net.thisptr.jackson.jq.internal.tree.binaryop.AlternativeOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.SimpleBinaryOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.ComplexAssignment;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.UpdateAssignment;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketExtractFieldAccess;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.FieldAccess;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.IdentifierFieldAccess;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.StringFieldAccess;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ValueMatcher;
import net.thisptr.jackson.jq.path.RootPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.ExpressionFailure;

/** Replaces the nodes of the library's syntax tree that round, guess or hide an error. */
final class TreeCorrections {
  private TreeCorrections() {}

  /** Gives the node that stands in for this one, or changes this one and gives it. */
  private static Object of(Object node) {
    if (node instanceof FunctionCall && isNumber(SyntaxTree.get(node, "name", String.class))) {
      return number(SyntaxTree.get(node, "name", String.class));
    } else if (node instanceof SimpleBinaryOperatorExpression
        || node instanceof ComplexAssignment) {
      BinaryOperator operator = SyntaxTree.get(node, "operator", BinaryOperator.class);
      if (!(operator instanceof AlternativeOperator)) {
        SyntaxTree.set(node, "operator", new ExactArithmetic(operator));
      }
    } else if (node instanceof NegativeExpression) {
      return negative(SyntaxTree.expression(node, "value"));
    } else if (node instanceof StringInterpolation && SyntaxTree.find(node, "formatter") == null) {
      SyntaxTree.set(node, "formatter", new FormattingFilter("text", Versions.JQ_1_6));
    } else if (node instanceof TryCatch) {
      return attempt(
          SyntaxTree.expression(node, "tryExpr"), (Expression) SyntaxTree.find(node, "catchExpr"));
    } else if (node instanceof AlternativeOperatorExpression) {
      SyntaxTree.set(node, "lhs", unlessEmptyBody(SyntaxTree.expression(node, "lhs")));
    } else if (node instanceof UpdateAssignment) {
      return update(SyntaxTree.expression(node, "lhs"), SyntaxTree.expression(node, "rhs"));
    } else if (node instanceof FieldAccess access) {
      return guarded(access);
    } else if (node instanceof IdentifierKeyFieldConstruction field && field.value == null) {
      // The library's {name} gives null for a text, a number or a list.
      return new IdentifierKeyFieldConstruction(
          field.key, guarded(new IdentifierFieldAccess(new ThisObject(), field.key, false)));
    } else if (node instanceof StringKeyFieldConstruction field && field.value == null) {
      return new StringKeyFieldConstruction(
          field.key, guarded(new StringFieldAccess(new ThisObject(), field.key, false)));
    } else if (node instanceof AssignPipeComponent as && !(as.matcher instanceof ValueMatcher)) {
      return new AssignPipeComponent(json(as.expr), as.matcher);
    }
    return DestructuringAlternatives.in(node).orElse(node);
  }

  /**
   * Like {@link #of}, and sets the limits on the nodes that can repeat work or make a value grow.
   */
  static Object limited(Object node) {
    if (node instanceof ArrayConstruction list && list.q != null) {
      return new ArrayConstruction(JqLimits.collected(list.q));
    }
    Object corrected = of(node);
    return corrected instanceof FunctionCall
            || corrected instanceof BracketExtractFieldAccess
            || corrected instanceof RecursionOperator
            || corrected instanceof StringInterpolation
        ? JqLimits.metered((Expression) corrected)
        : corrected;
  }

  /** Whether the name of a call is in truth a number, as {@link ParserTokens} passes it on. */
  static boolean isNumber(String name) {
    return name.charAt(0) == '.' || Character.isDigit(name.charAt(0));
  }

  private static Expression number(String digits) {
    try {
      return constant(ExactArithmetic.parse(digits));
    } catch (JsonQueryException e) {
      throw new IllegalArgumentException(e.getOriginalMessage());
    }
  }

  private static Expression constant(JsonNode value) {
    return (scope, in, path, output, needsPath) -> output.emit(value, null);
  }

  private static Expression negative(Expression number) {
    return (scope, in, path, output, needsPath) ->
        number.apply(scope, in, value -> output.emit(ExactArithmetic.negate(value), null));
  }

  private static Expression guarded(FieldAccess access) {
    boolean brackets = access instanceof BracketFieldAccess;
    if (brackets && SyntaxTree.get(access, "isRange", Boolean.class)) {
      return access; // a text may be sliced
    }
    SyntaxTree.set(access, "target", json(SyntaxTree.expression(access, "target")));
    if (brackets && !(SyntaxTree.find(access, "startExpr") instanceof StringLiteral)) {
      SyntaxTree.set(access, "startExpr", noList(SyntaxTree.expression(access, "startExpr")));
    }
    return access;
  }

  private static Expression json(Expression value) {
    return (scope, in, path, output, needsPath) ->
        value.apply(
            scope, in, path, (each, at) -> output.emit(BodyInput.requireJson(each), at), needsPath);
  }

  /** The library looks for a list in a list by comparing doubles. */
  private static Expression noList(Expression index) {
    return (scope, in, path, output, needsPath) ->
        index.apply(
            scope,
            in,
            each -> {
              if (each.isArray()) {
                throw new JsonQueryException("a list is no index. To find it, use indices");
              }
              output.emit(each, null);
            });
  }

  /** The library's try also catches a break, and the errors of all that follows it in the pipe. */
  private static Expression attempt(Expression body, @Nullable Expression handler) {
    return (scope, in, path, output, needsPath) -> {
      boolean[] following = {false};
      try {
        body.apply(
            scope,
            in,
            path,
            (value, at) -> {
              following[0] = true;
              output.emit(value, at);
              following[0] = false;
            },
            needsPath);
      } catch (JsonQueryException e) {
        if (following[0] || e instanceof JsonQueryBreakException) {
          throw e;
        } else if (handler != null) {
          handler.apply(scope, e.getMessageAsJsonNode(), null, output, needsPath);
        }
      }
    };
  }

  /** With {@code //} a route says what stands in for a missing value, also in an empty reply. */
  private static Expression unlessEmptyBody(Expression value) {
    return (scope, in, path, output, needsPath) -> {
      boolean[] hasResult = {false};
      try {
        value.apply(
            scope,
            in,
            path,
            (each, at) -> {
              hasResult[0] |= JsonNodeUtils.asBoolean(each);
              output.emit(each, at);
            },
            needsPath);
      } catch (BodyInput.Stop stop) {
        if (hasResult[0] || stop.kind != ExpressionFailure.Kind.EMPTY_BODY) {
          throw stop;
        }
      }
    };
  }

  /** In jq, {@code |=} deletes a place for which there is no result. The library fails. */
  private static Expression update(Expression places, Expression change) {
    return (scope, in, path, output, needsPath) -> {
      JsonNode[] whole = {in};
      ArrayNode deleted = Json.array();
      places.apply(
          scope,
          in,
          RootPath.getInstance(),
          (value, place) -> {
            if (place == null) {
              throw new JsonQueryException("%s is not a place that |= can change", value);
            }
            whole[0] =
                place.mutate(
                    whole[0],
                    found -> {
                      JsonNode old = Objects.requireNonNullElse(found, NullNode.getInstance());
                      List<JsonNode> first = new ArrayList<>(1);
                      StreamFunctions.take(
                          1, change, scope, old, null, (each, at) -> first.add(each));
                      if (first.isEmpty()) {
                        place.toJsonNode(deleted.addArray());
                      }
                      return first.isEmpty() ? old : first.get(0);
                    });
          },
          true);
      new DelPathsFunction()
          .apply(scope, List.of(constant(deleted)), whole[0], null, output, Versions.JQ_1_6);
    };
  }
}
