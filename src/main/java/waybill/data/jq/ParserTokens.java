package waybill.data.jq;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParserTokenManager;
import net.thisptr.jackson.jq.internal.javacc.SimpleCharStream;
import net.thisptr.jackson.jq.internal.javacc.Token;

/** Feeds the library's parser, and puts what it would round or refuse in a form that it reads. */
final class ParserTokens extends ExpressionParserTokenManager {
  /** The patterns of {@code as A ?// B} reach the tree as {@code as {"?//": [A, B]}}. */
  static final String ALTERNATIVES = "?//";

  private static final Set<Integer> OPENING =
      Set.of(OPEN_PAR, OPEN_BRACKET, OPEN_BRACE, OPEN_INTERP, KEYWORD_IF);
  private static final Set<Integer> CLOSING =
      Set.of(CLOSE_PAR, CLOSE_BRACKET, CLOSE_BRACE, KEYWORD_END);
  private static final Set<Integer> ENDING =
      Set.of(KEYWORD_CATCH, KEYWORD_THEN, KEYWORD_ELIF, KEYWORD_ELSE, SEMICOLON, COLON);

  private final List<Token> tokens = new ArrayList<>();
  private final Iterator<Token> rest;

  ParserTokens(String text) {
    super(new SimpleCharStream(new StringReader(text)));
    do {
      tokens.add(super.getNextToken());
    } while (!is(tokens.size() - 1, EOF));
    for (int at = tokens.size() - 1; at >= 0; at--) {
      mend(at);
    }
    rest = tokens.iterator();
  }

  @Override
  public Token getNextToken() {
    return rest.hasNext() ? rest.next() : made(EOF, "", tokens.size() - 1);
  }

  /** Changes nothing before the token, so that the tokens can be mended from the last one back. */
  private void mend(int at) {
    Token token = tokens.get(at);
    if (is(at, INTEGER_LITERAL) || is(at, FLOAT_LITERAL)) {
      // The parser would make a long or a double. As the name of a call, the digits survive.
      token.kind = IDENTIFIER;
    } else if (is(at, DOT) && is(at + 1, OPEN_BRACKET) && endsPath(at - 1)) {
      tokens.remove(at); // .a.[0] is .a[0]
    } else if (is(at, DOLLAR) && tokens.get(at + 1).image.equals("__loc__")) {
      tokens.set(at, made(IDENTIFIER, "_location", at));
      tokens.set(at + 1, made(IDENTIFIER, String.valueOf(token.beginLine), at));
      tokens.add(at + 1, made(OPEN_PAR, "(", at));
      tokens.add(at + 3, made(CLOSE_PAR, ")", at));
    } else if (is(at, KEYWORD_IF) && !isKey(at)) {
      addMissingElse(at);
    } else if (is(at, KEYWORD_TRY) && !isKey(at)) {
      endTry(at);
    } else if (is(at, KEYWORD_AS) && !isKey(at)) {
      groupAlternatives(at);
    }
  }

  private void addMissingElse(int start) {
    int depth = 0;
    for (int at = start; at < tokens.size(); at++) {
      if (isKey(at)) {
        continue;
      }
      // Each inner "if" has its "else" by now.
      depth += is(at, KEYWORD_IF) ? 1 : is(at, KEYWORD_END) ? -1 : 0;
      if (depth == 1 && is(at, KEYWORD_ELSE)) {
        return;
      } else if (depth == 0) {
        tokens.addAll(at, List.of(made(KEYWORD_ELSE, "else", at), made(DOT, ".", at)));
        return;
      }
    }
  }

  /** A try ends at the next operator. The parser would let it hide the errors of all the rest. */
  private void endTry(int start) {
    boolean bindsItself = is(start + 1, KEYWORD_REDUCE) || is(start + 1, KEYWORD_FOREACH);
    int depth = 0;
    for (int at = start + (is(start + 1, MINUS) ? 2 : 1); at < tokens.size(); at++) {
      int kind =
          (is(at, KEYWORD_IF) || is(at, KEYWORD_END)) && isKey(at)
              ? IDENTIFIER
              : tokens.get(at).kind;
      depth += OPENING.contains(kind) ? 1 : CLOSING.contains(kind) ? -1 : 0;
      boolean isOperator =
          (kind >= OP_AND && kind <= DEFAULT_EQUAL)
              || kind == PIPE
              || kind == COMMA
              || (kind == KEYWORD_AS && !bindsItself);
      if (depth < 0 || (depth == 0 && ENDING.contains(kind))) {
        return;
      } else if (depth == 0 && isOperator) {
        tokens.addAll(at, List.of(made(KEYWORD_CATCH, "catch", at), made(IDENTIFIER, "empty", at)));
        return;
      }
    }
  }

  private void groupAlternatives(int start) {
    boolean any = false;
    int at = start + 1;
    for (int depth = 0; !is(at, EOF) && (depth > 0 || !(is(at, PIPE) || is(at, OPEN_PAR))); at++) {
      depth += is(at, OPEN_BRACE) || is(at, OPEN_BRACKET) ? 1 : 0;
      depth -= is(at, CLOSE_BRACE) || is(at, CLOSE_BRACKET) ? 1 : 0;
      if (depth == 0 && is(at, QUESTION) && is(at + 1, OP_DEFAULT)) {
        tokens.remove(at);
        tokens.get(at).kind = COMMA;
        any = true;
      }
    }
    if (any) {
      tokens.addAll(at, List.of(made(CLOSE_BRACKET, "]", at), made(CLOSE_BRACE, "}", at)));
      tokens.addAll(
          start + 1,
          List.of(
              made(OPEN_BRACE, "{", start),
              made(IDENTIFIER, ALTERNATIVES, start),
              made(COLON, ":", start),
              made(OPEN_BRACKET, "[", start)));
    }
  }

  /** A keyword may be an object's key, as in {@code {start, end}} or {@code {end: 1}}. */
  private boolean isKey(int at) {
    return is(at - 1, OPEN_BRACE)
        || is(at - 1, DOLLAR)
        || (is(at - 1, COMMA)
            && (is(at + 1, COLON) || is(at + 1, COMMA) || is(at + 1, CLOSE_BRACE)));
  }

  private boolean endsPath(int at) {
    return is(at, IDENTIFIER_AFTER_DOT) || is(at, CLOSE_BRACKET) || is(at, ENDQUOTE);
  }

  private boolean is(int at, int kind) {
    return at >= 0 && at < tokens.size() && tokens.get(at).kind == kind;
  }

  /** A token on the line of another, so that a syntax error names the right line. */
  private Token made(int kind, String image, int beside) {
    Token token = new Token(kind, image);
    token.beginLine = tokens.get(beside).beginLine;
    return token;
  }
}
