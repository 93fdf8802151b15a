package waybill.durable.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Services;

class RetentionTest {
  @AutoClose private final InProcess world = new InProcess();

  @Test
  void finishedRunsLoseTheirContentAfterNinetyDaysAndKeepTheirKeys() {
    world.start();
    long done = world.submit("lead", "{'First':'" + "x".repeat(100_000) + "'}", "done");
    long held = world.submit("lead", "{}", "held");
    world.advance(Duration.ofDays(89));
    assertThat(world.attempts(done)).hasSize(2);
    assertThat(world.found("x".repeat(100_000))).containsExactly(done);
    world.advance(Duration.ofDays(2));

    assertThat(world.attempts(done)).isEmpty();
    assertThat(world.found("x".repeat(100_000))).isEmpty();
    assertThat(
            world.count("word_block where words like '%xxx%'")
                + world.count("run_title")
                + world.count("run_outcome")
                + world.count("hand_off"))
        .isZero();
    assertThat(
            world.count("step_part")
                + world.count("step where run_id = ?", done)
                + world.count("run where id = ? and result is not null", done))
        .isZero();
    assertThat(world.attempts(held)).hasSize(1);
    assertThat(world.submit("lead", Mails.SAMPLE, "done")).isEqualTo(done);
    world.settle();
    assertThat(world.flowfinity.calls()).hasSize(1);
  }

  @Test
  void onlyItsRowStaysOfAPurgedRun() throws IOException {
    try (OwnRoutes own = new OwnRoutes()) {
      long run =
          own.start(
              "- to: run:exclusive?key=one\n- idempotentConsumer: {constant: row, idempotentRepository: row-runs, steps: [to: 'durable:row']}",
              OwnRoutes.route("durable:row", "- to: run:describe?title=Ann"));
      assertThat(own.world.found("Ann")).hasSize(1);
      own.world.advance(Duration.ofDays(91));

      assertThat(own.world.found("Ann")).isEmpty();
      assertThat(Stream.of("run_lock", "run_link", "word_block", "word_filter", "stale_words"))
          .allSatisfy(table -> assertThat(own.world.count(table)).as(table).isZero());
      assertThat(own.world.run(run).origin().label()).isEqualTo("order-17");
    }
  }

  @Test
  void aRunThatHasHadAnEffectIsNotStartedAgain() {
    Services services = Services.of(world, world.clock, Duration.ZERO);
    services.mailchimp().answer(call -> Receiver.Answer.status(401));
    world.start();
    long run = world.submit("onboarding", Services.signUp("a@example.org", "pm_1"), "k");
    world.settle();

    assertThat(world.runAgain(run)).isFalse();
  }

  @Test
  void searchesAgreeWithASimpleFilterOnEveryPage() {
    world.start();
    Random dice = new Random(7);
    Instant start = world.clock.instant();
    for (int n = 0; n < 60; n++) {
      world.submit(
          dice.nextBoolean() ? "lead" : "provision",
          dice.nextBoolean() ? Mails.SAMPLE : "{}",
          "Key k" + n % 7 + " of " + n);
      world.advance(Duration.ofSeconds(n < 50 ? 600 : 1));
    }
    assertThat(world.waybill().api().words().catchUp()).isTrue();
    List<History.Run> all =
        world
            .store()
            .db()
            .read(sql -> RunSearch.of(null, null).page(sql, Long.MAX_VALUE, 1000))
            .runs();
    for (int round = 0; round < 200; round++) {
      Function<List<String>, String> any =
          options -> dice.nextInt(3) == 0 ? null : options.get(dice.nextInt(options.size()));
      Instant from = dice.nextBoolean() ? null : start.plusSeconds(dice.nextInt(20_000));
      Instant until = dice.nextBoolean() ? null : start.plusSeconds(dice.nextInt(40_000));
      RunSearch search =
          new RunSearch(
              any.apply(List.of("lead", "provision")),
              any.apply(History.STATES),
              null,
              any.apply(List.of("kEY", "k3 of", "ey", "%")),
              null,
              null,
              null,
              from,
              until,
              dice.nextBoolean() ? Set.of("alert") : Set.of("alert", "provision"));
      List<History.Run> paged = new ArrayList<>();
      for (long next = Long.MAX_VALUE; next > 0; ) {
        long before = next;
        RunSearch.Page page = world.store().db().read(sql -> search.page(sql, before, 7));
        paged.addAll(page.runs());
        next = page.next();
      }

      world
          .store()
          .db()
          .read(search::total)
          .ifPresent(total -> assertThat(paged).as("%s", search).hasSize(total.intValue()));
      assertThat(paged)
          .as("%s", search)
          .isEqualTo(
              all.stream()
                  .filter(run -> search.flow() == null || run.flow().equals(search.flow()))
                  .filter(run -> search.state() == null || run.state().equals(search.state()))
                  .filter(run -> !search.hidden().contains(run.flow()))
                  .filter(
                      run ->
                          search.text() == null
                              || List.of(run.origin().label().toLowerCase(Locale.ROOT).split(" "))
                                  .containsAll(
                                      List.of(search.text().toLowerCase(Locale.ROOT).split(" "))))
                  .filter(
                      run ->
                          (from == null || !run.createdAt().isBefore(from))
                              && (until == null || run.createdAt().isBefore(until)))
                  .toList());
    }
  }
}
