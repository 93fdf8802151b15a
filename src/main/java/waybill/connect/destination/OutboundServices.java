package waybill.connect.destination;

import java.time.Clock;
import org.apache.camel.CamelContext;
import waybill.base.settings.Secrets;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.NetworkSettings;
import waybill.durable.pacing.Gate;
import waybill.durable.pacing.GateRegistry;

/** What all outgoing calls share. */
public record OutboundServices(
    GateRegistry gates,
    NetworkSettings network,
    AccessTokens tokens,
    Secrets secrets,
    Clock clock,
    CallTransport.Choice transports) {

  ServiceClient client(
      CamelContext context,
      String name,
      String base,
      Gate.Limits limits,
      HttpTransport.Timeouts timeouts)
      throws Exception {
    return new ServiceClient(
        gates.gate(name, limits),
        base,
        transports.of(
            name,
            base,
            new HttpTransport(context, network, tokens, timeouts, limits.concurrency())),
        this);
  }
}
