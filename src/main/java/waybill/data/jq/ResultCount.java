package waybill.data.jq;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.thisptr.jackson.jq.internal.misc.Pair;
import net.thisptr.jackson.jq.internal.tree.ArrayConstruction;
import net.thisptr.jackson.jq.internal.tree.Conditional;
import net.thisptr.jackson.jq.internal.tree.ForeachExpression;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.FunctionDefinition;
import net.thisptr.jackson.jq.internal.tree.RecursionOperator;
import net.thisptr.jackson.jq.internal.tree.ReduceExpression;
import net.thisptr.jackson.jq.internal.tree.TryCatch;
import net.thisptr.jackson.jq.internal.tree.Tuple;
import net.thisptr.jackson.jq.internal.tree.binaryop.AlternativeOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.Assignment;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.ComplexAssignment;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.UpdateAssignment;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketExtractFieldAccess;
import org.jspecify.annotations.Nullable;

/**
 * What an expression gives by its form, whatever its input. A split needs this to tell a list of
 * items from one item that is a list. In a pipe, the last of these that any part has counts.
 */
enum ResultCount {
  /** No result: {@code empty} or an error. */
  NOTHING,
  /** At most one result, as {@code .items} or {@code map(.id)} gives. */
  ONE,
  /** Either, as in {@code first(.rows[])} or {@code if .many then .rows[] else .row end}. */
  UNCERTAIN,
  /** A result for each of any number of things, as {@code .items[]} gives. */
  STREAM;

  private static final Set<String> GENERATORS =
      Set.of(
          ("range limit skip repeat while recurse recurse_down paths leaf_paths combinations"
                  + " splits scan match capture tostream fromstream truncate_stream")
              .split(" "));

  /** These take in all the results of their arguments. */
  private static final Set<String> COLLECTORS =
      Set.of(
          ("map map_values with_entries sort_by group_by unique_by min_by max_by add any all del"
                  + " pick walk isempty IN INDEX")
              .split(" "));

  static ResultCount of(Object tree) {
    return new Reader().of(tree);
  }

  private ResultCount either(ResultCount other) {
    return this == NOTHING ? other : other == NOTHING || other == this ? this : UNCERTAIN;
  }

  private static ResultCount all(Stream<ResultCount> parts) {
    return parts.reduce(ONE, (left, right) -> left.compareTo(right) > 0 ? left : right);
  }

  /** Reads a tree from left to right, and keeps what the functions that it defines give. */
  private static final class Reader {
    private final Map<Jq.Name, ResultCount> functions = new HashMap<>();

    ResultCount of(@Nullable Object node) {
      if (node == null || node instanceof ArrayConstruction || node instanceof UpdateAssignment) {
        return ONE;
      } else if (node instanceof BracketExtractFieldAccess
          || node instanceof Tuple
          || node instanceof RecursionOperator
          || node instanceof ForeachExpression) {
        return STREAM;
      } else if (node instanceof List<?> list) {
        return all(list.stream().map(this::of));
      } else if (node instanceof Pair<?, ?> insertion) {
        return of(insertion._2);
      } else if (node instanceof Assignment || node instanceof ComplexAssignment) {
        return of(node, "rhs");
      } else if (node instanceof ReduceExpression) {
        return of(node, "initExpr");
      } else if (node instanceof AlternativeOperatorExpression) {
        return of(node, "lhs").either(of(node, "rhs"));
      } else if (node instanceof TryCatch) {
        Object handler = SyntaxTree.find(node, "catchExpr");
        return of(node, "tryExpr").either(handler == null ? NOTHING : of(handler));
      } else if (node instanceof Conditional) {
        return ofConditional(node);
      } else if (node instanceof FunctionDefinition) {
        define(node);
        return ONE;
      }
      return node instanceof FunctionCall ? ofCall(node) : of(SyntaxTree.parts(node));
    }

    private ResultCount of(Object node, String part) {
      return of(SyntaxTree.find(node, part));
    }

    private ResultCount ofConditional(Object node) {
      ResultCount branches = of(node, "otherwise");
      for (Pair<?, ?> branch : SyntaxTree.list(node, "switches", Pair.class)) {
        branches = of(branch._1) == ONE ? branches.either(of(branch._2)) : UNCERTAIN;
      }
      return branches;
    }

    private void define(Object node) {
      List<String> parameters = SyntaxTree.list(node, "args", String.class);
      Jq.Name name = new Jq.Name(SyntaxTree.get(node, "fname", String.class), parameters.size());
      boolean hidesAnother = functions.containsKey(name);
      functions.put(name, UNCERTAIN); // for a call of itself
      ResultCount body = of(node, "body");
      functions.put(name, hidesAnother ? UNCERTAIN : body);
    }

    private ResultCount ofCall(Object node) {
      String name = SyntaxTree.get(node, "name", String.class);
      List<Object> arguments = SyntaxTree.list(node, "args", Object.class);
      ResultCount given = of(arguments) == ONE ? ONE : UNCERTAIN;
      ResultCount own = functions.get(new Jq.Name(name, arguments.size()));
      if (own != null) {
        return all(Stream.of(own, given));
      } else if (name.equals("empty") || name.equals("error")) {
        return NOTHING;
      }
      return GENERATORS.contains(name) ? STREAM : COLLECTORS.contains(name) ? ONE : given;
    }
  }
}
