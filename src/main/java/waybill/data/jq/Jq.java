package waybill.data.jq;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.Scope;
import org.apache.camel.CamelContext;
import org.apache.camel.Expression;
import org.apache.camel.language.jq.JqFunctions;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.SimpleExpression;
import org.apache.camel.reifier.ProcessorReifier;
import org.apache.camel.reifier.SplitReifier;
import org.apache.camel.spi.Language;
import org.apache.camel.support.SingleInputTypedLanguageSupport;
import waybill.durable.patterns.CheckedLanguage;

/** Camel's language {@code jq}, in place of camel-jq's. docs/jq.md has its rules. */
public final class Jq extends SingleInputTypedLanguageSupport implements CheckedLanguage {
  /** Simple can build an expression from a message's values, so the cache needs a bound. */
  private static final int MOST_PROGRAMS = 10_000;

  private static final Pattern ALONE_IN_SIMPLE =
      Pattern.compile("\\s*\\$\\{jq\\((?!\\w+:)([^{}]*)\\)}\\s*");

  // An expression cannot see which pattern evaluates it, so the split asks it for its items.
  static {
    ProcessorReifier.registerReifier(
        SplitDefinition.class,
        (route, split) ->
            new SplitReifier(route, split) {
              @Override
              protected Expression createExpression(ExpressionDefinition written) {
                if (definition.getDelimiter() != null) {
                  return super.createExpression(written);
                }
                Matcher alone = ALONE_IN_SIMPLE.matcher(String.valueOf(written.getExpression()));
                Expression items =
                    written instanceof SimpleExpression && alone.matches()
                        ? camelContext
                            .resolveLanguage("jq")
                            .createExpression(parseString(alone.group(1)))
                        : super.createExpression(written);
                return items instanceof JqExpression jq ? jq.items() : items;
              }
            });
  }

  /** A function, a format such as {@code @csv}, or a variable such as {@code $id}. */
  record Name(String text, int arity) {}

  /** The text is not jq. */
  static final class Unreadable extends IllegalArgumentException {
    private final int line;

    Unreadable(String text, int line, Throwable cause) {
      super("the jq cannot be read: " + text, cause);
      this.line = line;
    }

    /** The line of the expression where reading failed, or 0 if it failed for want of an end. */
    int line() {
      return line;
    }
  }

  private final Clock clock;
  private final Scope root = Scope.newEmptyScope();
  private final Map<String, CompiledJq> programs = new ConcurrentHashMap<>();

  private Jq(CamelContext context, Clock clock, Map<String, Predicate<String>> tests) {
    this.clock = clock;
    setCamelContext(context);
    JqFunctions.load(context, root);
    JqFunctions.loadFromRegistry(context, root);
    FunctionScope functions = new FunctionScope(root);
    NumberFunctions.addTo(functions);
    ListFunctions.addTo(functions);
    StreamFunctions.addTo(functions);
    TextFunctions.addTo(functions, tests);
    RegexFunctions.addTo(functions);
    TimeFunctions.addTo(functions, clock);
    MessageFunctions.addTo(functions);
  }

  /**
   * Gives the context this language, and conversions that keep its values as they are.
   *
   * @param tests further functions by name, each of which says something about a text
   */
  public static void install(
      CamelContext context, Clock clock, Map<String, Predicate<String>> tests) {
    context.getRegistry().bind("jq", Language.class, new Jq(context, clock, tests));
    ValueConversions.install(context);
  }

  @Override
  public Expression createExpression(Expression source, String text, Object[] properties) {
    JqExpression expression = new JqExpression(compile(text), root, source, clock);
    expression.init(getCamelContext());
    return expression;
  }

  @Override
  public List<Mistake> mistakesIn(String expression) {
    return new JqMistakes(this).in(expression);
  }

  /**
   * What the expression uses that neither it nor jq defines. Throws {@link Unreadable}, or another
   * {@link IllegalArgumentException} for a number that is too long.
   */
  List<Name> unknownIn(String text) {
    return compile(text).needs().stream()
        .filter(name -> root.getFunction(name.text(), name.arity()) == null)
        .toList();
  }

  /** The functions and formats that there are. */
  List<Name> functions() {
    return root.getLocalFunctions().keySet().stream()
        .sorted()
        .map(key -> key.split("/", -1))
        .filter(parts -> parts.length == 2)
        .map(parts -> new Name(parts[0], Integer.parseInt(parts[1])))
        .toList();
  }

  private CompiledJq compile(String text) {
    if (programs.size() > MOST_PROGRAMS) {
      programs.clear();
    }
    return programs.computeIfAbsent(text.strip(), CompiledJq::compile);
  }
}
