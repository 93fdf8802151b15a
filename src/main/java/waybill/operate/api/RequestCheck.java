package waybill.operate.api;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.settings.Secrets;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.operate.alert.IntakeFailures;

/** Lets a flow's {@code check} route see a request before anything of it is stored or logged. */
public final class RequestCheck {
  private final CamelContext context;
  private final IntakeFailures failures;
  private final Secrets secrets;
  private @Nullable ProducerTemplate template;

  public RequestCheck(CamelContext context, IntakeFailures failures, Secrets secrets) {
    this.secrets = secrets;
    this.failures = failures;
    this.context = context;
  }

  /** The key and the input that the request's run will have. */
  record Checked(String key, Payload payload) {}

  /**
   * Passes the request through the flow's check route, and throws if that route refuses it. The
   * result has the variables that the route set, and its {@code runKey} as the key if it set one.
   */
  Checked apply(StepOptions flow, Payload request, RunOrigin origin) {
    if (flow.check() == null) {
      return new Checked(origin.key(), request);
    }
    Exchange exchange = new DefaultExchange(context);
    ExchangePayloads.restore(exchange, request, origin);
    exchange.setVariable("caller", origin.caller());
    template().send(flow.check(), exchange);
    String variables = "{}";
    try {
      variables = ExchangePayloads.variables(exchange);
    } catch (Hold unstorable) {
      exchange.setException(new IllegalStateException(unstorable.getMessage()));
    }
    Exception refusal =
        Optional.<Exception>ofNullable(exchange.getException(GiveUp.class))
            .orElse(exchange.getException(Hold.class));
    if (refusal != null) {
      throw new HttpProblem(
          422, "The request is refused: " + secrets.hide(String.valueOf(refusal.getMessage())));
    }
    if (exchange.getException() != null) {
      failures.add(flow.check(), exchange.getException());
      throw new HttpProblem(503, "The request could not be checked. Send it again later.");
    }
    String key =
        requireNonNullElse(
            exchange.getVariable(ExchangePayloads.RUN_KEY, String.class), origin.key());
    return new Checked(key, request.withVariables(variables));
  }

  private synchronized ProducerTemplate template() {
    if (template == null) {
      template = context.createProducerTemplate();
    }
    return template;
  }
}
