package waybill.durable.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static waybill.testing.OwnRoutes.route;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;

/**
 * The typing mistakes that start-up names, and the like-looking routes that it must let through.
 */
@OneDatabase
class TypoChecksTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();

  private List<String> refusals(String steps) {
    own.write(steps, route("durable:ticket-post", "- setVariable: {name: customer, jq: .id}"));
    Throwable thrown = catchThrowable(own.world::start);
    assertThat(thrown).isInstanceOf(Misconfigured.class);
    return thrown
        .getMessage()
        .lines()
        .skip(1)
        .map(line -> line.strip().replace("in routes/own.camel.yaml, ", ""))
        .toList();
  }

  @Test
  void eachSlipHasItsLineAndTheLikelyWord() {
    assertThat(
            refusals(
                """
        - to: durable:tiket-post
        - setBody:
            jq: |
              {
                "id": variable("runkey"),
                "name": (.Name | ascii_downcas),
                "source": Mail
              }
        - to: destination:crm?path=/customers/{custmer}
        - to: run:describe?title=${variable.Customer} ${jq(.a | lenght)}
        - filter: {variable: nothing, steps: [log: x]}
        """))
        .containsExactlyInAnyOrder(
            "line 4: no route starts from durable:tiket-post, so its work would wait for ever. Did you mean ticket-post?",
            "line 8: nothing sets the variable runkey, so it would always be null. Did you mean runKey?",
            "line 9: jq has no function ascii_downcas. Did you mean ascii_downcase?",
            "line 10: jq has no function Mail. A field of the body is written .Mail, and a text needs quotes.",
            "line 12: nothing sets the variable custmer, so it would always be null. Did you mean customer?",
            "line 13: nothing sets the variable Customer, so it would always be null. Did you mean customer?",
            "line 13: jq has no function lenght. Did you mean length?",
            "line 14: nothing sets the variable nothing, so it would always be null.");
  }

  @Test
  void theClausesOfATryAreCheckedAlsoWhenTheyAreItsKeys() {
    assertThat(
            refusals(
                """
        - doTry:
            steps: [log: x]
            doCatch:
              - exception: [java.lang.Exception]
                steps:
                  - wireTap: {uri: "durable:ticket-post"}
            doFinally:
              steps:
                - to: durable:nowhere
        """))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("line 9: wireTap"),
            line -> assertThat(line).startsWith("line 12: no route starts from durable:nowhere"));
  }

  @Test
  void aSecretOfAnEndpointMayNotBeShownToOthers() {
    assertThat(
            refusals(
                """
        - to: approval:open?approver=boss@example.com&title=Holiday
        - log: asked at ${exchangeProperty.link}
        - to: run:describe?outcome=${jq(property("link"))}
        - log: ${exchangeProperty.linkCount}
        """))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("line 5: the property link is a secret"),
            line -> assertThat(line).startsWith("line 6: the property link is a secret"));
  }

  @Test
  void aMissingCommaTakesOneLine() {
    assertThat(
            refusals(
                """
        - setBody:
            jq: |
              {
                "first": .First
                "last": .Last
              }
        """))
        .singleElement()
        .asString()
        .startsWith("line 8: the jq cannot be read at \"last\": .Last. A comma");
  }

  @Test
  void whatOnlyLooksLikeASlipRuns() {
    long run =
        own.start(
            """
        - setBody:
            jq: |
              def twice(f): f | f;
              # a comment with words(
              {first, "b": (1 | twice(. + 1)), c: "text \\({inner: 1} | .inner) word", note: (variable("note") // "none")}
              | . as {b: $b} | .d = ($b | @text) | if .first then . else del(.first) end
        """);

    assertThat(own.world.result(run))
        .isEqualTo("{\"b\":3,\"c\":\"text 1 word\",\"note\":\"none\",\"d\":\"3\"}");
  }

  @Test
  void aMisspeltSettingIsNamedWithTheRightOne() {
    Settings settings = new Settings(Map.of("waybill.imap.hots", "mail.example.com"));
    assertThat(settings.optional("imap.host")).isEmpty();
    settings.faultUnread(List.of("waybill.imap.hots"));

    assertThatThrownBy(settings::requireValid)
        .hasMessageContaining("Did you mean waybill.imap.host?")
        .hasMessageNotContaining("application.properties");
  }

  @ParameterizedTest
  @CsvSource({"runkey, runKey", "sedner, sender", "subjct, subject", "colour, ''", "id, ''"})
  void theLikelyWordIsAFewSlipsAway(String typed, String meant) {
    assertThat(LikelyWord.of(typed, List.of("runKey", "runId", "sender", "subject")).orElse(""))
        .isEqualTo(meant);
  }
}
