package waybill.destination;

import java.time.Clock;
import org.apache.camel.CamelContext;
import waybill.account.AccessTokens;
import waybill.account.Network;
import waybill.pacing.Gate;
import waybill.pacing.Gatekeeper;
import waybill.settings.Secrets;

/** What all outgoing calls share. */
public record Outbound(
    Gatekeeper gates,
    Network network,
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
