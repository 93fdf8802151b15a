package waybill.connect.callback;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.HashMap;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriPath;
import waybill.base.Digest;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.destination.OriginClients;
import waybill.connect.destination.OutboundServices;
import waybill.durable.ActionEndpoint;
import waybill.durable.DeclaredComponent;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Hold;
import waybill.durable.journal.Attempt;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;

/** {@code webhook:result} posts an ended run's result to the {@link Callback} in the body. */
public final class CallbackComponent extends DeclaredComponent {
  private final CallbackPolicy webhooks;
  private final Store store;
  private final OriginClients clients;

  public CallbackComponent(Settings group, Store store, OutboundServices outbound) {
    this.webhooks = CallbackPolicy.from(group);
    this.store = store;
    store
        .flows()
        .declare(Callback.FLOW, FlowTraits.Trait.HOUSEKEEPING, FlowTraits.Trait.SECRET_INPUT);
    this.clients = new OriginClients(group, outbound);
  }

  public CallbackPolicy webhooks() {
    return webhooks;
  }

  @Override
  protected DeclaredEndpoint newEndpoint() {
    return new WebhookEndpoint();
  }

  @RegisterForReflection
  @UriEndpoint(
      scheme = "webhook",
      title = "Callback",
      syntax = "webhook:result",
      producerOnly = true)
  private final class WebhookEndpoint extends ActionEndpoint {
    @UriPath(
        enums = "result",
        description = "The content to post. The only choice is the result of a run that has ended.")
    @SuppressWarnings("unused") // there is one choice
    private String content = "";

    @Override
    protected Processor action() throws Exception {
      for (String origin : webhooks.origins()) {
        clients.open(getCamelContext(), "callback " + origin, origin);
      }
      return CallbackComponent.this::post;
    }
  }

  private void post(Exchange exchange) throws InterruptedException {
    Attempt attempt = Attempt.of(exchange);
    Callback callback = Callback.from(exchange.getMessage().getBody(JsonNode.class));
    String origin = AddressParser.origin(callback.url());
    if (!webhooks.allows(callback.url())) {
      throw new Hold(origin + " is no longer in waybill.callback.origins");
    }
    RunAnswer answer = store.db().read(sql -> RunAnswer.of(sql, callback.runId()));
    String id =
        "msg_" + Digest.of(callback.key(), attempt.claim().origin().receivedAt().toString());
    Map<String, String> headers = new HashMap<>(webhooks.sign(id, store.now(), answer.body()));
    headers.put("Content-Type", answer.contentType());
    headers.put("Waybill-Run", String.valueOf(callback.runId()));
    headers.put("Waybill-State", answer.state());
    clients.post(
        exchange,
        attempt,
        callback.url(),
        headers,
        answer.body(),
        status -> status / 100 == 2 || status == 410);
    exchange.getMessage().setBody(null); // or the URL would become the run's result
  }
}
