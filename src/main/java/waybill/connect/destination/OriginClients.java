package waybill.connect.destination;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.durable.journal.Attempt;
import waybill.durable.pacing.Gate;

/**
 * Posts to URLs that API callers have given. Each origin has its own gate, so that the outage of
 * one does not stop the others.
 */
public final class OriginClients {
  private final HttpTransport.Timeouts timeouts;
  private final Gate.Limits limits;
  private final OutboundServices outbound;
  private final Map<String, ServiceClient> clients = new ConcurrentHashMap<>();

  public OriginClients(Settings group, OutboundServices outbound) {
    this.timeouts = HttpTransport.Timeouts.from(group);
    this.limits = Gate.Limits.from(group, 16, timeouts.longestCall());
    this.outbound = outbound;
  }

  public void open(CamelContext context, String gate, String origin) throws Exception {
    clients.put(origin, outbound.client(context, gate, origin, limits, timeouts));
  }

  /**
   * Posts to an origin that {@link #open} has prepared, or suspends the attempt if its gate is
   * shut. The history shows only the origin of the URL.
   *
   * @param accepted the statuses that are not tried again
   */
  public void post(
      Exchange exchange,
      Attempt attempt,
      URI url,
      Map<String, String> headers,
      byte[] body,
      IntPredicate accepted)
      throws InterruptedException {
    String origin = AddressParser.origin(url);
    ServiceClient client = requireNonNull(clients.get(origin));
    CallTransport.Delivery call =
        new CallTransport.Delivery(
            new Request("POST", url, headers, body),
            Credentials.Fixed.NONE,
            ServiceConventions.PLAIN,
            origin + "/***",
            null,
            null,
            null,
            false);
    Reply reply = client.call(exchange, attempt, call).orElse(null);
    if (reply != null && !accepted.test(reply.status())) {
      throw client.failure(attempt, reply, call);
    }
  }
}
