package waybill.operate.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.Flowfinity;
import waybill.testing.InProcess;

class ClockSetBackTest {
  private static final Duration BACK = Duration.ofHours(-1).minusMillis(7);

  @AutoClose private final InProcess world = new InProcess();

  @BeforeEach
  void setUp() throws IOException {
    world.withoutRedelivery();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retriesProbesAndAlertsGoOn(boolean whileStopped) {
    world.flowfinity.answer(call -> Flowfinity.MAINTENANCE);
    world.start();
    world.submitLeads("waiting", 20);
    world.settle();
    assertThat(world.alerts()).hasSize(1);

    if (whileStopped) {
      world.stop();
    }
    world.clock.advance(BACK);
    if (whileStopped) {
      world.start();
    }
    world.flowfinity.recover();
    world.submit("lead", "{}", "held");
    IntStream.range(0, 10).forEach(minute -> world.advance(Duration.ofMinutes(1)));

    assertThat(world.flowfinity.records()).hasSize(20);
    assertThat(world.alertText()).contains("held: the JSON has none");
  }

  @Test
  void aMailboxThatFailsIsReportedOnTime() {
    world.start();
    eventually(
        () -> assertThat(world.waybill().mailboxes().statuses().get(0).lastGoodPoll()).isNotNull());
    world.imap.cut();
    eventually(
        () -> assertThat(world.waybill().mailboxes().statuses().get(0).trouble()).isNotNull());

    world.advance(BACK);
    world.advance(Duration.ofMinutes(16));
    world.advance(Duration.ofMinutes(2));

    assertThat(world.alertText()).contains("no mail is being taken");
  }

  @Test
  void aDelayAndAWaitDoNotEndEarly() {
    world.route(
        "later.camel.yaml",
        """
        - from:
            uri: durable:delayed
            steps:
              - to: durable:after?delay=30m
        - from:
            uri: durable:waiting
            steps:
              - to: run:wait?for=30m&since=${variable.receivedAt}
        - from:
            uri: durable:after
            steps:
              - setBody: {constant: done}
        """);
    world.start();
    List<Long> runs =
        List.of(world.submit("delayed", "{}", "a"), world.submit("waiting", "{}", "b"));

    world.advance(BACK);
    world.advance(Duration.ofMinutes(29));
    assertThat(runs).map(id -> world.run(id).state()).containsOnly("pending");

    world.advance(Duration.ofMinutes(62));
    assertThat(runs).map(id -> world.run(id).state()).containsOnly("done");
  }
}
