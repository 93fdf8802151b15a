package waybill.operate.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.durable.dispatch.StepOptions;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** Failures that have no failing step to report them. */
class NothingSilentTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  @Test
  void eachAlertOfARunIsToldOnceThoughTheStepWaitsAndTheRunIsCancelled() {
    long run =
        own.start(
            """
        - to: run:alert?cause=stock is low
        - to: run:wait?for=2m&since=${variable.receivedAt}
        - to: run:alert?cause=price is odd
        - to: run:alert?cause=address is odd
        - to: run:wait?for=1h&since=${variable.receivedAt}
        """);
    world.set("alert.interval", "10m");
    world.restart();
    world.advance(Duration.ofMinutes(2));
    world.cancel(run);
    world.advance(Duration.ofMinutes(10));
    world.advance(Duration.ofMinutes(10));

    assertThat(world.alertText())
        .containsOnlyOnce("stock is low")
        .containsOnlyOnce("price is odd")
        .containsOnlyOnce("address is odd");
  }

  @Test
  void anAlertThatIsCancelledBeforeItGotOutIsToldAgain() {
    world.smtp.cut();
    own.start("- to: run:fail?cause=sold out");
    world.cancel(world.runs("alert").get(0).id());
    world.smtp.mend();
    world.advance(Duration.ofMinutes(1));
    world.advance(Duration.ofMinutes(10));

    assertThat(world.alertText()).containsOnlyOnce("sold out");
    assertThat(world.count("problem")).isZero();
  }

  @Test
  void aHandlerForAllRoutesSwallowsNoAlert() {
    world.route(
        "redelivery.camel.yaml",
        "- routeConfiguration: {onException: [onException: {exception: [java.lang.Exception], handled: {constant: true}}]}");
    world.smtp.cut();
    own.start("- to: run:alert?cause=sold out");
    world.smtp.mend();
    world.advance(Duration.ofMinutes(1));

    assertThat(world.alertText()).containsOnlyOnce("sold out");
  }

  @Test
  void anAlertWhoseCallIsUnknownIsNamedByTheNextAndDelaysNone() throws IOException {
    Files.delete(world.folder.resolve("routes/alert.camel.xml"));
    own.crm.answerFirst(Answer.HANG_UP);
    own.start(
        "- to: run:fail?cause=sold out",
        route("durable:chat?event=alert", "- to: destination:crm"));
    world.advance(Duration.ofMinutes(1));

    assertThat(own.bodies()).hasSize(2).last().asString().contains("may have arrived");
    assertThat(world.alerts()).as("the folder has a route for alerts").isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      select 1 as id | update invoice_request set statsu = 1
      select statsu from invoice_request | select 1
      """)
  void anIntakeRouteThatFailsIsReportedUntilItIsMended(String poll, String step) {
    own.write(
        "- log: job",
        route(
            "sql:" + poll + "?dataSource=#invoices&initialDelay=0&delay=50",
            "- to: sql:" + step + "?dataSource=#invoices"));
    world.start();
    eventually(
        () ->
            assertThat(world.alertText())
                .contains("route in routes/own.camel.yaml, line 5: it takes no work", "statsu"));

    own.write("- log: job");
    world.restart();
    world.advance(Duration.ofMinutes(2));
    assertThat(world.alertText()).contains("all is well again");
  }

  @Test
  void aFolderWithOnlyTheUsersFlowHasTheBuiltInAlertsCodesAndCallbacks() throws IOException {
    try (Stream<Path> shipped = Files.list(world.folder.resolve("routes"))) {
      for (Path file : shipped.filter(Files::isRegularFile).toList()) {
        Files.delete(file);
      }
    }
    own.start("- to: run:hold?cause=look at this");

    assertThat(world.alertText()).contains("order-17: look at this");
    assertThat(world.waybill().dispatcher().steps())
        .extracting(StepOptions::name)
        .containsExactly("alert", "approval-code", "approval-hand-over", "callback", "job");
  }
}
