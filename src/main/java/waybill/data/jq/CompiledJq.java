package waybill.data.jq;

import static java.util.Objects.requireNonNull;

import java.util.List;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.internal.javacc.ParseException;
import net.thisptr.jackson.jq.internal.javacc.TokenMgrError;

/**
 * A compiled jq expression.
 *
 * @param needs the functions and variables that it uses and does not define
 */
record CompiledJq(String text, Expression tree, ResultCount gives, List<Jq.Name> needs) {
  /** Throws {@link Jq.Unreadable} if the text is not jq. */
  static CompiledJq compile(String text) {
    Expression parsed = parse(text);
    ResultCount gives = ResultCount.of(parsed);
    UsedNames names = new UsedNames();
    Object tree = SyntaxTree.rewrite(parsed, node -> TreeCorrections.limited(names.note(node)));
    return new CompiledJq(text, (Expression) requireNonNull(tree), gives, names.needed());
  }

  private static Expression parse(String text) {
    try {
      return SyntaxTree.parse(text);
    } catch (ParseException e) {
      boolean atEnd = e.currentToken == null || e.currentToken.next.kind == ParserTokens.EOF;
      throw new Jq.Unreadable(text, atEnd ? 0 : e.currentToken.next.beginLine, e);
    } catch (TokenMgrError | IllegalStateException e) {
      throw new Jq.Unreadable(text, 0, e);
    }
  }
}
