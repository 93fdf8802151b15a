package waybill.durable;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.DefaultProducer;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;
import waybill.durable.journal.ExchangePayloads;

/**
 * One of Waybill's endpoints. Its class has {@link UriEndpoint}, one field has {@link UriPath}, and
 * each option is a field with {@link UriParam}.
 */
public abstract class DeclaredEndpoint extends DefaultEndpoint {
  private static final Pattern SIMPLE_PART = Pattern.compile("\\$\\{[^{}]*}");

  /** Throws {@link IllegalArgumentException} if the options do not go together. */
  protected void validate() {}

  /** Called once the options are set and valid. */
  protected void prepare() throws Exception {}

  /**
   * The variables and properties that it reads apart from its options, each with the file that
   * names it.
   */
  public Map<String, String> reads() {
    return Map.of();
  }

  /** Whether it works only inside a durable step. */
  public boolean needsStep() {
    return false;
  }

  /** Whether sending to it has an effect that outlasts the attempt. */
  public boolean hasEffect() {
    return needsStep();
  }

  @Override
  public Producer createProducer() {
    throw new UnsupportedOperationException("Nothing can be sent to " + getEndpointBaseUri());
  }

  @Override
  public Consumer createConsumer(Processor route) throws Exception {
    throw new UnsupportedOperationException("No route can start from " + getEndpointBaseUri());
  }

  protected static void require(boolean met, String otherwise) {
    if (!met) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  protected final Producer producer(Processor action) {
    return new DefaultProducer(this) {
      @Override
      public void process(Exchange exchange) throws Exception {
        action.process(exchange);
      }
    };
  }

  /**
   * Compiles an option that gives a key. The step is held if an expression in it has no value,
   * because all such runs would otherwise share one key.
   *
   * @param what names the key in that hold's cause
   */
  protected final Function<Exchange, String> key(String option, String what, int longest) {
    Function<Exchange, String> whole = simple(option);
    Map<String, Function<Exchange, String>> parts = new TreeMap<>();
    SIMPLE_PART
        .matcher(option)
        .results()
        .forEach(part -> parts.put(part.group(), simple(part.group())));
    return exchange -> {
      parts.forEach(
          (text, part) -> {
            if (part.apply(exchange).strip().matches("|null")) {
              throw new Hold(what + " needs " + text + ", which has no value");
            }
          });
      String key = Sql.storable(whole.apply(exchange).strip());
      if (key.isEmpty() || key.length() > longest) {
        throw new Hold(what + " must have 1 to " + longest + " characters");
      }
      return key;
    };
  }

  /** Makes the value the body or, if {@code into} names one, a variable. */
  protected static void deliver(Exchange exchange, @Nullable String into, @Nullable Object value) {
    if (into == null) {
      exchange.getMessage().removeHeader(Exchange.CONTENT_TYPE);
      exchange.getMessage().setBody(value);
      ExchangePayloads.markLiteralText(exchange);
    } else {
      exchange.setVariable(into, value);
    }
  }

  /** Refuses a key in the spelling of a URL or of jq, which Simple would take for a constant. */
  protected static void requireSimple(String option, @Nullable String text) {
    require(
        text == null
            || !SIMPLE_PART.matcher(text).replaceAll("x").matches("(?s)\\s*\\.\\w.*|.*\\{\\w+}.*"),
        option + " would be the same for every run. Write ${variable.NAME} or ${jq(.NAME)}");
  }

  protected static void requireVariableName(@Nullable String into) {
    require(
        into == null || into.matches("\\w+"),
        "into names a variable, with only letters, digits and _");
  }

  /**
   * Compiles an option in the Simple language. Text that an expression inserts is not evaluated
   * again.
   */
  protected final Function<Exchange, String> simple(String option) {
    Expression expression = getCamelContext().resolveLanguage("simple").createExpression(option);
    expression.init(getCamelContext());
    return exchange -> requireNonNullElse(expression.evaluate(exchange, String.class), "");
  }
}
