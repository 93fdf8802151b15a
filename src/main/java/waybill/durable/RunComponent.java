package waybill.durable;

import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** {@code run:hold} and {@code run:fail}: a route's own verdict on its run, with a cause. */
public final class RunComponent extends ActionComponent {
  @Override
  protected Processor action(String name, Options options) {
    Function<String, RuntimeException> verdict =
        switch (name) {
          case "hold" -> Hold::new;
          case "fail" -> GiveUp::new;
          default -> throw new IllegalArgumentException("There are run:hold and run:fail");
        };
    Function<Exchange, String> cause = options.simple("cause");
    return exchange -> {
      throw verdict.apply(cause.apply(exchange));
    };
  }
}
