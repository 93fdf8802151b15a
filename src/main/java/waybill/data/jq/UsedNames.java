package waybill.data.jq;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import net.thisptr.jackson.jq.internal.tree.FormattingFilter;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.FunctionDefinition;
import net.thisptr.jackson.jq.internal.tree.VariableAccess;
import net.thisptr.jackson.jq.internal.tree.VariableKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ObjectMatcher;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ValueMatcher;

/**
 * The functions and variables that an expression uses and defines. The library reports an unknown
 * one only when it is evaluated.
 */
final class UsedNames {
  private final Set<Jq.Name> used = new LinkedHashSet<>();
  private final Set<Jq.Name> defined = new HashSet<>();

  /** Notes a node of the syntax tree, and gives it back. */
  Object note(Object node) {
    if (node instanceof FunctionCall && !TreeCorrections.isNumber(name(node))) {
      used.add(new Jq.Name(name(node), SyntaxTree.list(node, "args", Object.class).size()));
    } else if (node instanceof FormattingFilter) {
      used.add(new Jq.Name("@" + name(node), 0));
    } else if (node instanceof VariableAccess || node instanceof VariableKeyFieldConstruction) {
      used.add(new Jq.Name("$" + name(node), 0));
    } else if (node instanceof ValueMatcher) {
      defined.add(new Jq.Name("$" + name(node), 0));
    } else if (node instanceof ObjectMatcher.FieldMatcher
        && SyntaxTree.get(node, "dollar", Boolean.class)) {
      defined.add(
          new Jq.Name("$" + SyntaxTree.get(node, "name", StringLiteral.class).value().asText(), 0));
    } else if (node instanceof FunctionDefinition) {
      List<String> parameters = SyntaxTree.list(node, "args", String.class);
      defined.add(new Jq.Name(SyntaxTree.get(node, "fname", String.class), parameters.size()));
      parameters.forEach(parameter -> defined.add(new Jq.Name(parameter, 0)));
    }
    return node;
  }

  /** What the expression uses and does not define itself. */
  List<Jq.Name> needed() {
    return used.stream().filter(name -> !defined.contains(name)).toList();
  }

  List<String> boundVariables() {
    return defined.stream()
        .map(Jq.Name::text)
        .filter(name -> name.startsWith("$"))
        .map(name -> name.substring(1))
        .toList();
  }

  private static String name(Object node) {
    return SyntaxTree.get(node, "name", String.class);
  }
}
