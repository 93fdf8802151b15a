package waybill.durable.pacing;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.Flowfinity;
import waybill.testing.InProcess;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;

class PacingTest {
  @AutoClose private final InProcess world = new InProcess();

  private int calls() {
    return world.flowfinity.calls().size();
  }

  @Test
  void aRateLimitHoldsInEveryWindowAcrossRestartsAndIsUsedInFull() {
    world.set("flowfinity.rate-limit", "20/1m");
    world.start();
    world.submitLeads("early", 10);
    world.advance(Duration.ofSeconds(50));
    world.submitLeads("late", 90);
    for (int tens = 0; tens < 25; tens++) {
      world.advance(Duration.ofSeconds(10));
      if (tens % 10 == 0) {
        world.restart();
      }
    }

    List<Instant> times = world.flowfinity.calls().stream().map(Call::at).sorted().toList();
    assertThat(times).hasSize(100);
    for (int i = 20; i < times.size(); i++) {
      assertThat(Duration.between(times.get(i - 20), times.get(i))).hasMinutes(1);
    }
  }

  @Test
  void aSlowCallCountsUntilAWindowAfterItsEnd() {
    world.set("flowfinity.rate-limit", "1/10s");
    world.flowfinity.answer(
        call -> {
          world.clock.advance(Duration.ofSeconds(calls() == 1 ? 8 : 0));
          return world.flowfinity.normally(call);
        });
    world.start();
    world.submitLeads("n", 2);

    world.advance(Duration.ofSeconds(9));
    assertThat(calls()).isEqualTo(1);
    world.advance(Duration.ofSeconds(1));
    assertThat(calls()).isEqualTo(2);
  }

  @Test
  void quickRedeliveriesCountAgainstTheLimit() {
    world.set("flowfinity.rate-limit", "2/1m");
    world.flowfinity.answer(call -> Answer.status(502));
    world.start();
    world.submitLeads("n", 1);
    world.settle();

    assertThat(calls()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"429, 120, 120000", "503, 2.5, 2500", "429, DATE, 90000", "429, 99999999, 86400000"})
  void retryAfterPausesTheWholeDestinationAcrossARestart(int status, String header, long millis) {
    String date =
        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
            .format(OffsetDateTime.now(ZoneOffset.UTC).plusSeconds(90));
    world.flowfinity.answerFirst(
        Answer.status(status, "Retry-After", header.replace("DATE", date)));
    world.start();
    world.submitLeads("first", 1);
    world.settle();
    world.restart();
    world.submitLeads("second", 1);

    // A date is measured from the server's own Date header, which has moved on by the real clock.
    long slack = header.equals("DATE") ? 60_000 : 1;
    world.advance(Duration.ofMillis(millis - slack));
    assertThat(calls()).isEqualTo(1);
    world.advance(Duration.ofMillis(slack));
    assertThat(world.flowfinity.records()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {503, 500, 401})
  void anOutageIsProbedAndDrainsAtOnceWhenItEnds(int status) throws IOException {
    world.withoutRedelivery();
    world.flowfinity.answer(call -> Answer.status(status));
    world.start();
    world.submitLeads("n", 200);
    IntStream.range(0, 30).forEach(n -> world.advance(Duration.ofMinutes(2)));
    assertThat(calls()).isLessThan(100);

    world.flowfinity.recover();
    world.advance(Duration.ofMinutes(10));
    assertThat(world.flowfinity.records()).hasSize(200);
  }

  private void startFailingOnBadRecords(int count) throws IOException {
    world.withoutRedelivery();
    world.flowfinity.answer(
        call ->
            Flowfinity.key(call).startsWith("bad")
                ? Answer.status(500)
                : world.flowfinity.normally(call));
    world.start();
    world.submitLeads("bad", count);
  }

  /** Each probe before the good record moves the registry's choice of the next one on. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void recordsThatLookLikeAnOutageKeepNoGoodOneOut(int probes) throws IOException {
    startFailingOnBadRecords(40);
    IntStream.range(0, probes).forEach(n -> world.advance(Duration.ofHours(1)));
    world.submitLeads("good", 1);
    world.advance(Duration.ofSeconds(10));
    world.advance(Duration.ofSeconds(10));
    assertThat(world.flowfinity.records()).containsOnlyKeys("good0");

    IntStream.range(0, 3).forEach(n -> world.advance(Duration.ofHours(1)));
    world.submitLeads("later", 1);
    world.settle();
    assertThat(world.flowfinity.records()).containsKey("later0");
  }

  @Test
  void badRecordsThatComeLaterDelayAGoodOneByTheirOwnProbesAtMost() throws IOException {
    startFailingOnBadRecords(100);
    world.advance(Duration.ofHours(1));
    world.submitLeads("good", 1);
    world.settle();
    world.submitLeads("bad-later", 1);
    IntStream.range(0, 4).forEach(n -> world.advance(Duration.ofSeconds(10)));

    assertThat(world.flowfinity.records()).containsOnlyKeys("good0");
  }

  @Test
  void atMostSixteenCallsRunAtOnce() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    world.flowfinity.answer(
        call -> release.thenApply(go -> world.flowfinity.normally(call)).join());
    world.set("flowfinity.universal-url", world.flowfinity.url());
    world.start();
    world.submitLeads("n", 50);
    eventually(() -> assertThat(calls()).isEqualTo(16));
    world.submit("lead-batch", "[{'First':'A'}]", "batch");
    eventually(
        () ->
            assertThat(world.count("pending where name = 'lead-batch-post' and state = 'running'"))
                .isOne());

    assertThat(calls()).isEqualTo(16);
    release.complete(null);
  }

  @Test
  void permitsFormASlidingWindow() {
    world.start();
    RatePermits permits = new RatePermits("gate");
    Function<Integer, Boolean> takeAt =
        second -> {
          Instant now = world.clock.instant().plusSeconds(second);
          return world
              .store()
              .db()
              .write(sql -> permits.take(sql, 2, now, now.plusSeconds(10)))
              .isPresent();
        };

    assertThat(Stream.of(0, 9, 9, 10, 11, 19).map(takeAt))
        .containsExactly(true, true, false, true, false, true);
  }
}
