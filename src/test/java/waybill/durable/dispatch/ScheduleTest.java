package waybill.durable.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.history.History;
import waybill.durable.queue.ScheduleRow;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** Flows that start by the clock. */
class ScheduleTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final Duration HOUR = Duration.ofHours(1);

  /** Each run posts one more than the last done one. */
  private void write(String options) {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(
            "durable:count?" + options,
            """
        - setBody: {jq: '{n: (variable("previous").n + 1)}'}
        - to: destination:crm?method=PUT&hold=409&fail=422
        """));
  }

  private void start(String options) {
    own.crm.answer(call -> Answer.json(200, call.body()));
    write(options);
    world.start();
    world.settle();
  }

  private List<Integer> counts() {
    return own.crm.calls().stream().map(call -> call.json().path("n").asInt()).toList();
  }

  private ScheduleRow row() {
    return world.store().db().read(sql -> ScheduleRow.of(sql, "count")).orElseThrow();
  }

  @Test
  void ticksKeepTheirBeatAndThoseOfADowntimeOrAPauseBecomeOne() {
    Instant first = world.clock.instant();
    start("every=1h");
    world.advance(Duration.ofMinutes(59));
    world.restart();
    world.settle();
    assertThat(counts()).containsExactly(1);

    world.stop();
    world.clock.advance(Duration.ofMinutes(271));
    world.start();
    world.settle();
    assertThat(counts()).containsExactly(1, 2);
    assertThat(row().nextAt()).isEqualTo(first.plus(Duration.ofHours(6)));

    world.store().db().change(sql -> world.store().pauses().pause(sql, "count"));
    world.advance(HOUR);
    world.advance(HOUR);
    assertThat(world.runs("count")).hasSize(2);
    world.store().db().change(sql -> world.store().pauses().resume(sql, "count"));
    world.settle();
    assertThat(counts()).containsExactly(1, 2, 3);
  }

  @Test
  void aHeldRunBlocksItsScheduleAndSaysSoAndOnlyADoneRunMovesTheCursor() {
    start("every=1h");
    own.crm.answer(call -> Answer.status(409));
    IntStream.range(0, 3).forEach(n -> world.advance(HOUR));
    assertThat(counts()).containsExactly(1, 2);
    assertThat(world.alertText())
        .contains("crm answered 409. This run blocks the schedule of count");

    own.crm.answer(call -> Answer.status(422));
    world.cancel(row().runId());
    world.settle();
    own.crm.answer(call -> Answer.json(200, call.body()));
    world.advance(HOUR);

    assertThat(counts()).containsExactly(1, 2, 2, 2);
    assertThat(world.runs("count"))
        .extracting(History.Run::state)
        .containsExactly("done", "failed", "cancelled", "done");
  }

  @Test
  void theCursorOutlivesRetentionAndAnEdit() {
    start("every=100d");
    world.advance(Duration.ofDays(99));
    assertThat(world.count("step")).isZero();

    write("every=2h");
    world.restart();
    world.settle();

    assertThat(counts()).containsExactly(1, 2);
    assertThat(row().nextAt()).isEqualTo(world.clock.instant().plus(Duration.ofHours(2)));
  }

  @Test
  void aClockThatIsSetBackDelaysNoTickForLong() {
    start("every=1h");
    world.advance(Duration.ofDays(-30));
    world.advance(HOUR);

    assertThat(counts()).containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{uri: 'durable:count?cron=*/30 6,18 * * MON-SAT&zone=Asia/Kolkata', ",
        "{uri: 'durable:count', parameters: {cron: '*/30  6,18 * * mon-sat', zone: Asia/Kolkata}, "
      })
  void aCronTicksInItsZoneAndOnceThoughTheClockGoesBack(String from) {
    world.clock.set(Instant.parse("2040-01-02T00:00:00Z"));
    world.route("own.camel.yaml", "- from: " + from + "steps: [to: 'destination:crm']}");
    world.start();
    world.advance(Duration.ofMinutes(29));
    assertThat(own.calls()).isEmpty();

    world.advance(Duration.ofMinutes(1));
    world.advance(Duration.ofMinutes(-10));
    world.advance(Duration.ofMinutes(11));

    assertThat(world.runs("count"))
        .extracting(run -> run.origin().key())
        .containsExactly("tick:count:2040-01-02T00:30:00Z");
    assertThat(row().nextAt()).isEqualTo("2040-01-02T01:00:00Z");
  }

  @Test
  void aCronMayBeAWord() {
    start("cron=@daily&zone=UTC");

    assertThat(row().nextAt())
        .isEqualTo(world.clock.instant().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1)));
  }

  @Test
  void runNowStartsOneRunForWhatThePersonSaw() {
    start("every=1h");
    ScheduleRow seen = row();
    for (int click = 0; click < 2; click++) {
      world
          .store()
          .db()
          .write(
              sql -> world.waybill().dispatcher().scheduler().runNow(sql, "count", seen.runId()));
      world.advance(Duration.ofSeconds(1));
    }

    assertThat(counts()).containsExactly(1, 2);
    assertThat(row().nextAt()).isEqualTo(seen.nextAt());
  }

  @Test
  void aResultThatIsTooLargeForACursorIsReported() {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route("durable:count?every=1h", "- setBody: {jq: '\"x\" * 3000000'}"));
    world.start();
    world.settle();

    assertThat(world.alertText()).contains("gets the same previous again");
  }

  @Test
  void theManualsSyncFollowsPagesAndRepeatsOneAfterACrash() {
    world.set("shop.url", own.crm.url());
    world.route("sync.camel.yaml", Manual.example("routes.md", "sync"));
    AtomicBoolean crashed = new AtomicBoolean();
    own.crm.answer(
        call -> {
          if (call.target().equals("/items?page=3") && crashed.compareAndSet(false, true)) {
            world.crash();
          }
          return Answer.json(
              200,
              switch (call.target()) {
                case "/items?since=start" ->
                    "{\"items\": [{\"id\": 1}, {\"id\": 2}], \"next\": \"/items?page=2\"}";
                case "/items?page=2" ->
                    "{\"items\": [{\"id\": 2}], \"next\": \"" + own.crm.url() + "/items?page=3\"}";
                case "/items?page=3" -> "{\"items\": [{\"id\": 3}], \"newest\": \"c\"}";
                default -> "{\"items\": [], \"newest\": \"c\"}";
              });
        });
    world.start();
    eventually(() -> assertThat(world.hasCrashed()).isTrue());
    world.restart();
    world.advance(Duration.ofMinutes(15));

    assertThat(own.crm.calls())
        .filteredOn(call -> call.method().equals("GET"))
        .extracting(Receiver.Call::target)
        .containsExactly(
            "/items?since=start",
            "/items?page=2",
            "/items?page=3",
            "/items?page=3",
            "/items?since=c");
    assertThat(world.runs("copy"))
        .extracting(run -> run.origin().key() + " " + run.state())
        .containsExactlyInAnyOrder("1 done", "2 done", "3 done");
  }
}
