package waybill.outbound;

import java.time.Clock;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import waybill.account.AccessTokens;
import waybill.settings.Secrets;

/** What all outgoing calls share. */
public record Outbound(
    Gatekeeper gates,
    AccessTokens tokens,
    Secrets secrets,
    Clock clock,
    @Nullable Rehearsal rehearsal) {
  CallLog log() {
    return new CallLog(secrets);
  }

  Line line(CamelContext context, String name, Gate.Limits limits, Wire.Timeouts timeouts)
      throws Exception {
    return new Line(
        gates.gate(name, limits), new Wire(context, timeouts, limits.concurrency()), this);
  }
}
