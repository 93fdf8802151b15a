package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.List;
import java.util.Optional;
import java.util.Stack;
import java.util.stream.Stream;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryBreakException;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.Functional;
import net.thisptr.jackson.jq.internal.misc.Pair;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.internal.tree.matcher.PatternMatcher;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ObjectMatcher;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/**
 * The patterns of {@code as A ?// B}. Each is tried until one leads to no error, and the variables
 * that only the others have are null.
 */
@SuppressWarnings("JdkObsolete") // the library's interface takes a Stack
record DestructuringAlternatives(List<PatternMatcher> patterns, List<String> variables)
    implements PatternMatcher {

  /** The alternatives, if the node is the pattern that {@link ParserTokens} makes of them. */
  static Optional<Object> in(Object node) {
    if (!(node instanceof ObjectMatcher)) {
      return Optional.empty();
    }
    ObjectMatcher.FieldMatcher field =
        SyntaxTree.list(node, "matchers", ObjectMatcher.FieldMatcher.class).get(0);
    if (!(SyntaxTree.find(field, "name") instanceof StringLiteral name)
        || !name.value().asText().equals(ParserTokens.ALTERNATIVES)) {
      return Optional.empty();
    }
    UsedNames names = new UsedNames();
    SyntaxTree.rewrite(field, names::note);
    return Optional.of(
        new DestructuringAlternatives(
            SyntaxTree.list(field.matcher(), "matchers", PatternMatcher.class),
            List.copyOf(names.boundVariables())));
  }

  @Override
  public void match(
      Scope scope,
      JsonNode in,
      Functional.Consumer<List<Pair<String, JsonNode>>> output,
      Stack<Pair<String, JsonNode>> bound)
      throws JsonQueryException {
    matchWithPath(
        scope,
        in,
        null,
        all -> output.accept(all.stream().map(each -> Pair.of(each.name, each.value)).toList()),
        new Stack<>());
  }

  @Override
  public void matchWithPath(
      Scope scope, JsonNode in, @Nullable Path path, MatchOutput output, Stack<MatchWithPath> bound)
      throws JsonQueryException {
    for (int at = 0; at < patterns.size(); at++) {
      try {
        patterns
            .get(at)
            .matchWithPath(scope, in, path, own -> output.emit(withOthers(own)), new Stack<>());
        return;
      } catch (JsonQueryException e) {
        if (at == patterns.size() - 1 || e instanceof JsonQueryBreakException) {
          throw e;
        }
      }
    }
  }

  /** Of two values for a name, the library takes the first. */
  private List<MatchWithPath> withOthers(List<MatchWithPath> own) {
    return Stream.concat(
            own.stream(),
            variables.stream().map(name -> new MatchWithPath(name, NullNode.getInstance(), null)))
        .toList();
  }
}
