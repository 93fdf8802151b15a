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
record Program(String text, Expression tree, Yield gives, List<Jq.Name> needs) {
  /** Throws {@link Jq.Unreadable} if the text is not jq. */
  static Program compile(String text) {
    Expression parsed = parse(text);
    Yield gives = Yield.of(parsed);
    Names names = new Names();
    Object tree = Tree.rewrite(parsed, node -> Corrections.of(names.note(node)));
    return new Program(text, (Expression) requireNonNull(tree), gives, names.needed());
  }

  private static Expression parse(String text) {
    try {
      return Tree.parse(text);
    } catch (ParseException e) {
      boolean atEnd = e.currentToken == null || e.currentToken.next.kind == Tokens.EOF;
      throw new Jq.Unreadable(text, atEnd ? 0 : e.currentToken.next.beginLine, e);
    } catch (TokenMgrError | IllegalStateException e) {
      throw new Jq.Unreadable(text, 0, e);
    }
  }
}
