package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

class EchoedSecretsTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();

  @ParameterizedTest
  @CsvSource({"a-long-\"pässword\", ***", "demo, demo"})
  void aLaterStepGetsTheReplyWithoutTheCredentials(String password, String inOtherField) {
    own.world.set("crm.username", "ann", "crm.password", password);
    own.crm.answer(
        call ->
            Answer.json(
                200,
                Map.of(
                    "seen", call.header("Authorization"), "password", password, "plan", password)));

    own.start(
        "- to: destination:crm\n- to: durable:next",
        route(
            "durable:next", "- setBody: {jq: '[.seen, .password, .plan]'}\n- to: destination:crm"));

    assertThat(own.bodies().get(1)).isEqualTo("[\"Basic ***\",\"***\",\"" + inOtherField + "\"]");
  }

  @Test
  void aMailWithAnApproversLinkIsNoResult() {
    long run =
        own.start(
            """
        - setBody: {jq: '{amount: 5}'}
        - to: approval:open?approver=ann@example.com&title=Pay
        - setBody: {simple: 'Open ${exchangeProperty.link}'}
        - to: outbox:ask?to=ann@example.com&subject=Pay
        """);

    assertThat(own.state(run)).isEqualTo("done");
    assertThat(own.world.result(run)).isEmpty();
  }
}
