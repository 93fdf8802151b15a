package waybill.app.cli;

import java.io.IOException;
import java.util.Map;
import java.util.function.Predicate;
import waybill.app.cases.OfflineTransport;
import waybill.connect.destination.CallTransport;
import waybill.connect.destination.Reply;
import waybill.connect.destination.Request;
import waybill.durable.journal.Attempt;

/** Really makes the calls that pass the test, and makes up a reply to all others. */
record TrialTransport(CallTransport network, Predicate<CallTransport.Delivery> isReal)
    implements OfflineTransport {
  /** Marks a reply that no service has given. */
  static final String MADE_UP = "Waybill-Stand-In";

  @Override
  public Map<String, String> signIn(Delivery call) throws IOException {
    return isReal.test(call) ? network.signIn(call) : OfflineTransport.super.signIn(call);
  }

  @Override
  public Reply send(Attempt attempt, Delivery call, Request signed) throws IOException {
    return isReal.test(call)
        ? network.send(attempt, call, signed)
        : OfflineTransport.reply(
            200, Map.of("Content-Type", "application/json", MADE_UP, "true"), "{}");
  }
}
