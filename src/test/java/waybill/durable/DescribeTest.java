package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.history.History;
import waybill.testing.OwnRoutes;

class DescribeTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();

  @Test
  void theLastWordCountsInAnyBranchAndWhateverBecomesOfTheAttempt() {
    own.world.set("crm.username", "user", "crm.password", "a long secret password");
    long run =
        own.start(
            """
        - to: run:describe?title=first&outcome=kept
        - split:
            jq: '["one", "two\\nlines, "]'
            steps:
              - to: run:describe?title=${body}&outcome=${variable.sender}
        - to: durable:next
        """,
            OwnRoutes.route(
                "durable:next",
                """
        - setBody: {constant: "{{waybill.crm.password}}"}
        - to: run:describe?outcome=sent ${body}
        - to: run:hold?cause=a test
        """));
    assertThat(own.world.run(run))
        .extracting(History.Run::state, History.Run::title, History.Run::outcome)
        .containsExactly("held", "two lines", "sent ***");
  }

  @Test
  void oneThatSaysNothingIsRefused() {
    assertThatThrownBy(() -> own.start("- to: run:describe"))
        .hasMessageContaining("it needs a title, an outcome or both");
  }
}
