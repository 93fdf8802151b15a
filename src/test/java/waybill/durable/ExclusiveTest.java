package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import org.apache.camel.spi.CamelEvent;
import org.apache.camel.support.EventNotifierSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;

class ExclusiveTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  @Test
  void aStepGoesOnAtOnceIfTheHolderEndsBeforeItsWaitIsStored() {
    long holder =
        own.start(
            "- to: run:exclusive?key=a\n- to: destination:crm\n- to: durable:later?delay=1d",
            route("durable:later", "- log: later"));
    world
        .camel()
        .getManagementStrategy()
        .addEventNotifier(
            new EventNotifierSupport() {
              @Override
              public void notify(CamelEvent event) {
                if (event instanceof CamelEvent.ExchangeSentEvent sent
                    && sent.getEndpoint().getEndpointUri().contains("exclusive")) {
                  world.cancel(holder);
                }
              }
            });

    own.submit("{}");

    assertThat(own.state(holder)).isEqualTo("cancelled");
    assertThat(own.calls()).hasSize(2);
  }
}
