package waybill.durable.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.camel.Exchange;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.dispatch.SecretRedactor;

/**
 * Why a person must decide on a call.
 *
 * @param unsent this very call has surely not been sent, but an earlier one may have done its work
 */
record CallDoubt(String why, boolean unsent) {
  static final CallDoubt EDITED =
      new CallDoubt(
          "the route was edited while this step was half done, and the step has made another call that no longer fits",
          true);
  static final CallDoubt CHANGED =
      new CallDoubt("this line of the route has sent something else before", true);
  static final CallDoubt RESTORED =
      mayHaveArrived(
          "the database was restored from a backup, and it may have been sent since that was made");

  static final CallDoubt OTHER_KEY =
      mayHaveArrived("it had another key then, so a repeat would not be recognised");
  static final CallDoubt OTHER_VALUES =
      mayHaveArrived("it had other values then, which the service would keep");
  static final CallDoubt NO_ANSWER = mayHaveArrived("Waybill has no answer to it");
  static final CallDoubt RESTARTED =
      mayHaveArrived("its run was started again on an edited route, so its key cannot be kept");
  static final CallDoubt CUT_OFF = mayHaveArrived("the step was cut off before the upgrade");

  static CallDoubt after(Exception failure) {
    return mayHaveArrived(
        failure instanceof TryAgain || failure instanceof Hold
            ? String.valueOf(failure.getMessage())
            : Causes.describe(failure));
  }

  private static CallDoubt mayHaveArrived(String why) {
    return new CallDoubt(why, false);
  }

  /** The beginning of the body tells the calls of a split apart. */
  JsonNode shownWith(Exchange exchange, SecretRedactor redaction) {
    String body;
    try {
      body =
          redaction.inBody(
              new String(
                  ExchangePayloads.ofValue(exchange, exchange.getMessage().getBody()).body(),
                  UTF_8));
    } catch (IllegalArgumentException noText) {
      body = "";
    }
    return Json.object().put("unsent", unsent).put("body", Causes.line(body));
  }

  Hold about(Call call) {
    return new Hold(
        call.description()
            + (unsent
                ? " has not been sent, because "
                    + why
                    + ". Send it, or skip it if the earlier call has done its work."
                : " may have arrived: "
                    + why
                    + ". Look there, then send it again or say that it arrived."));
  }
}
