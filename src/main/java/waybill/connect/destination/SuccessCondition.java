package waybill.connect.destination;

import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;

/** A call's {@code successWhen}: a jq condition that sees the reply, and nothing of the run. */
final class SuccessCondition {
  private final CamelContext context;
  private final org.apache.camel.Predicate condition;

  SuccessCondition(CamelContext context, String jq) {
    this.context = context;
    condition = context.resolveLanguage("jq").createPredicate(jq);
    condition.init(context);
  }

  /** Throws if the condition cannot be told from this reply, as from a maintenance page. */
  boolean isMetBy(Reply reply) {
    Exchange exchange = new DefaultExchange(context);
    reply.writeTo(exchange);
    return condition.matches(exchange);
  }
}
