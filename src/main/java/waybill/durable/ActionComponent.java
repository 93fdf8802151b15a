package waybill.durable;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.ProcessorEndpoint;
import waybill.settings.Settings;

/** A component whose endpoints are only sent to. Each is one processor, made from its options. */
public abstract class ActionComponent extends DefaultComponent {
  /** The processor for {@code SCHEME:name}. An option that it leaves unread stops start-up. */
  protected abstract Processor action(String name, Options options) throws Exception;

  /** Options are taken as written: a + in a mail address stays a +. */
  @Override
  public boolean useRawUri() {
    return true;
  }

  @Override
  protected final Endpoint createEndpoint(String uri, String name, Map<String, Object> parameters)
      throws Exception {
    Processor action = action(name, new Options(getCamelContext(), parameters));
    return new ProcessorEndpoint(uri, this, action) {
      @Override
      public boolean isSingleton() {
        return true;
      }
    };
  }

  /** An endpoint's options. */
  public record Options(CamelContext context, Map<String, Object> unread) {
    public Optional<String> text(String name) {
      return Optional.ofNullable(unread.remove(name))
          .map(String::valueOf)
          .filter(s -> !s.isBlank());
    }

    public String required(String name) {
      return text(name)
          .orElseThrow(() -> new IllegalArgumentException("The option " + name + " is missing"));
    }

    public List<String> list(String name) {
      return text(name).map(Settings::listOf).orElse(List.of());
    }

    /** An option in the Simple language. What it inserts is not evaluated again. */
    public Function<Exchange, String> simple(String name) {
      Expression expression = context.resolveLanguage("simple").createExpression(required(name));
      expression.init(context);
      return exchange -> requireNonNullElse(expression.evaluate(exchange, String.class), "");
    }
  }
}
