package waybill.durable.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.angus.mail.imap.protocol.BODY;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.Sql;
import waybill.durable.history.History;
import waybill.testing.TestClock;

/** What the store promises, on either database. */
abstract class StoreContract {
  private static final Duration LEASE = Duration.ofMinutes(1);
  private static final Payload BODY = Payload.json("{}");

  private final TestClock clock = new TestClock();
  @TempDir Path folder;
  private DatabaseEngine engine;
  private Store store;

  abstract DatabaseEngine engine();

  @BeforeEach
  void open() {
    engine = engine();
    store = Store.on(Database.open(engine), clock);
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.db().close();
    }
  }

  private long start(String key, Payload payload) {
    RunOrigin origin = RunOrigin.of(key, clock.instant());
    return store
        .db()
        .write(sql -> store.starts().start(sql, "flow", origin, List.of(new NewStep("a", payload))))
        .id();
  }

  private List<Claim> claim(String step, int most) {
    return store.queue().claim(new StepClaimer.Demand(step, most, LEASE, null)).join().claims();
  }

  private boolean end(Claim claim, AttemptOutcome outcome) {
    return store.queue().end(claim, AttemptReport.of(outcome, clock.instant(), null), true).join();
  }

  private Ending ending(Claim claim, AttemptOutcome outcome) {
    return new Ending(claim, AttemptReport.of(outcome, clock.instant(), null));
  }

  private List<Object> inOneRound(Object... requests) {
    return store.db().write(sql -> store.queue().write(sql, List.of(requests)));
  }

  /** Recovers the steps whose lease is over; or all, as after a crash. */
  private void recover(String step, boolean all) {
    store
        .db()
        .change(
            sql ->
                store
                    .leases()
                    .abandoned(sql, step, all)
                    .forEach(lost -> store.leases().recover(sql, lost)));
  }

  private int signal(String name) {
    return store.db().write(sql -> store.wakeUps().give(sql, name, 10));
  }

  private static AttemptOutcome done(String... next) {
    return Outcomes.done(
        Stream.of(next).map(name -> new NewStep(name, BODY)).toList(), List.of(), BODY);
  }

  private String state(long run) {
    return store.db().read(sql -> History.run(sql, run)).orElseThrow().state();
  }

  @Test
  void aKeyStartsOneRunEvenAfterReopening() {
    long first = start("k", BODY);
    store.db().close();
    store = Store.on(Database.open(engine), clock);

    assertThat(start("k", BODY)).isEqualTo(first);
    assertThat(claim("a", 10)).hasSize(1);
  }

  @Test
  void aStepIsClaimedOnceAndCountsItsAttempt() {
    start("k", BODY);

    assertThat(claim("a", 10)).extracting(Claim::attempt).containsExactly(1);
    assertThat(claim("a", 10)).isEmpty();
  }

  @Test
  void aRetryCostsAnAttemptAndAWaitDoesNot() {
    start("k", BODY);
    end(
        claim("a", 1).get(0),
        new AttemptOutcome.Retry(clock.instant().plusSeconds(5), null, "down", false));
    assertThat(claim("a", 1)).isEmpty();
    clock.advance(Duration.ofSeconds(5));
    end(claim("a", 1).get(0), AttemptOutcome.Wait.until(clock.instant()));

    assertThat(claim("a", 1)).extracting(Claim::attempt).containsExactly(2);
  }

  @Test
  void aRunEndsWithItsLastBranch() {
    long run = start("k", BODY);
    end(claim("a", 1).get(0), done("b", "b"));
    List<Claim> branches = claim("b", 10);

    end(branches.get(0), done());
    assertThat(state(run)).isEqualTo("pending");
    end(branches.get(1), done());
    assertThat(state(run)).isEqualTo("done");
  }

  @Test
  void aHolderPastItsLeaseCannotCommitOverItsSuccessor() {
    start("k", BODY);
    start("alive", BODY);
    List<Claim> claims = claim("a", 2);
    Claim stalled = claims.get(0);
    store.db().write(sql -> store.leases().renew(sql, List.of(stalled), Duration.ofSeconds(-1)));
    recover("a", false);

    assertThat(claim("a", 10)).extracting(Claim::stepId).containsExactly(stalled.stepId());
    assertThat(end(stalled, done("b"))).isFalse();
    assertThat(claim("b", 10)).isEmpty();
  }

  @Test
  void retriesDoNotStarveNewWork() {
    IntStream.range(0, 30).forEach(n -> start("old" + n, BODY));
    claim("a", 30)
        .forEach(claim -> end(claim, new AttemptOutcome.Retry(clock.instant(), null, "no", false)));
    clock.advance(Duration.ofSeconds(1));
    start("new", BODY);

    assertThat(claim("a", 4)).hasSize(4).extracting(claim -> claim.origin().key()).contains("new");
  }

  @Test
  void aCancelWaitsForTheAttemptUnderWayAndDropsItsHandOffs() {
    long run = start("k", BODY);
    Claim running = claim("a", 1).get(0);
    store.db().write(sql -> store.runs().cancel(sql, run, "no"));
    assertThat(state(run)).isEqualTo("pending");

    end(running, done("b"));
    assertThat(state(run)).isEqualTo("cancelled");
    assertThat(claim("b", 1)).isEmpty();
  }

  @Test
  void aCancelThatComesTooLateLeavesTheRunDone() {
    long run = start("k", BODY);
    Claim last = claim("a", 1).get(0);
    store.db().write(sql -> store.runs().cancel(sql, run, "no"));
    end(last, done());

    assertThat(state(run)).isEqualTo("done");
  }

  @Test
  void aPausedFlowAcceptsWorkAndRunsItOnResume() {
    store.db().change(sql -> store.pauses().pause(sql, "flow"));
    start("k", BODY);
    assertThat(claim("a", 1)).isEmpty();

    store.db().change(sql -> store.pauses().resume(sql, "flow"));
    assertThat(claim("a", 1)).extracting(Claim::attempt).containsExactly(1);
  }

  /** Ends all the attempts in one batch. */
  private List<Object> endTogether(List<Claim> claims, Function<Claim, AttemptOutcome> outcome) {
    return inOneRound(claims.stream().map(claim -> ending(claim, outcome.apply(claim))).toArray());
  }

  @Test
  void branchesThatEndTogetherFinishTheirRunOnce() {
    long run = start("k", BODY);
    end(claim("a", 1).get(0), done("b", "b", "b"));
    assertThat(endTogether(claim("b", 3), claim -> done())).containsOnly(true);
    assertThat(state(run)).isEqualTo("done");
    assertThat(store.db().read(RunCounts::totals))
        .extracting(RunCounts.Count::runs)
        .containsExactly(1L, 1L);
  }

  @Test
  void aFailureStopsTheBranchesThatEndWithIt() {
    long run = start("k", BODY);
    end(claim("a", 1).get(0), done("b", "b", "b"));
    List<Claim> branches = claim("b", 3);
    endTogether(
        branches,
        claim -> claim.equals(branches.get(1)) ? new AttemptOutcome.Failed("no") : done("c"));
    assertThat(state(run)).isEqualTo("failed");
    assertThat(claim("c", 3)).isEmpty();
  }

  @Test
  void eachOfABatchGetsItsOwnOutcome() {
    List<String> keys = List.of("done", "held", "pending", "failed", "cancelled", "stalled");
    List<Long> runs = keys.stream().map(key -> start(key, BODY)).toList();
    List<Claim> claims = claim("a", 6);
    store.db().write(sql -> store.runs().cancel(sql, runs.get(4), "no"));
    store.db().write(sql -> store.leases().recover(sql, StepLeases.Abandoned.of(claims.get(5))));
    List<Object> stored =
        endTogether(
            claims,
            claim ->
                switch (claim.origin().key()) {
                  case "held" -> new AttemptOutcome.Held("look");
                  case "failed" -> new AttemptOutcome.Failed("refused");
                  case "pending", "cancelled" -> done("b");
                  default -> done();
                });
    assertThat(stored).containsExactly(true, true, true, true, true, false);
    assertThat(runs)
        .map(this::state)
        .containsExactly("done", "held", "pending", "failed", "cancelled", "pending");
    assertThat(claim("b", 6)).extracting(Claim::runId).containsExactly(runs.get(2));
  }

  @Test
  void aKeyThatComesTwiceInOneBatchStartsOneRun() {
    long old = start("old", BODY);
    List<NewRun> starts =
        Stream.of("new", "old", "new", "nul\0", "nul\0")
            .map(key -> new NewRun(RunOrigin.of(key, clock.instant()), new NewStep("flow", BODY)))
            .toList();
    List<Long> ids =
        store.db().write(sql -> store.starts().startAll(sql, starts)).stream()
            .map(KnownRun::id)
            .toList();
    assertThat(ids).containsExactly(ids.get(0), old, ids.get(0), ids.get(3), ids.get(3));
    assertThat(claim("flow", 5)).hasSize(2);
  }

  @Test
  void aSignalWakesOnlyTheStepsThatStillWaitForIt() {
    long cancelled = start("cancelled", BODY);
    long retried = start("retried", BODY);
    start("timed out", BODY);
    start("waiting", BODY);
    for (Claim claim : claim("a", 4)) {
      long seconds = claim.origin().key().equals("timed out") ? 1 : 60;
      end(
          claim,
          new AttemptOutcome.Retry(clock.instant().plusSeconds(seconds), "up", "down", false));
    }
    store.db().write(sql -> store.runs().cancel(sql, cancelled, "no"));
    store.db().write(sql -> new ManualRetries(store).retry(sql, retried));
    clock.advance(Duration.ofSeconds(1));
    assertThat(claim("a", 4)).hasSize(2);

    assertThat(signal("up")).isOne();
    assertThat(claim("a", 4)).extracting(claim -> claim.origin().key()).containsExactly("waiting");
    assertThat(signal("up")).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStepThatIsAddedInTheCommitThatEndsItsAwaitedRunIsWoken(boolean succeeds) {
    long run = start("k", BODY);
    AttemptOutcome outcome = succeeds ? done() : new AttemptOutcome.Failed("refused");
    Ending ending = ending(claim("a", 1).get(0), outcome);
    NewStep callback = new NewStep("callback", BODY, new NewStep.Start.AtEndOf(run));
    RunOrigin origin = RunOrigin.of("callback", clock.instant());

    inOneRound(new QueueRound.Start(new NewRun(origin, callback), (sql, known) -> {}), ending);

    assertThat(claim("callback", 1)).hasSize(1);
  }

  @Test
  void aBranchThatAnotherNodeHasFinishedDoesNotKeepItsRunFromEnding() {
    long run = start("k", BODY);
    end(claim("a", 1).get(0), done("b", "b", "b"));
    List<Claim> branches = claim("b", 3);
    end(branches.get(0), done());

    assertThat(endTogether(branches.subList(0, 2), claim -> done())).containsExactly(false, true);
    assertThat(state(run)).isEqualTo("pending");
    assertThat(endTogether(branches, claim -> done())).containsExactly(false, false, true);
    assertThat(state(run)).isEqualTo("done");
  }

  @Test
  void aKeyThatAnOutcomeAndARequestUseInOneRoundStartsOneRun() {
    start("k", BODY);
    Claim claim = claim("a", 1).get(0);
    NewRun own = new NewRun(RunOrigin.of("own", clock.instant()), new NewStep("b", BODY));
    CompletableFuture<Void> gate = new CompletableFuture<>();
    store.db().submit(sql -> gate.join());
    var ended =
        store
            .queue()
            .end(
                claim,
                AttemptReport.of(
                    Outcomes.done(List.of(), List.of(own), BODY), clock.instant(), null),
                true);
    var started = store.queue().start(own);
    gate.complete(null);

    assertThat(ended.join()).isTrue();
    assertThat(claim("b", 5)).extracting(Claim::runId).containsExactly(started.join().id());
  }

  @Test
  void twoDemandsOfOneRoundNeverGetTheSameStep() {
    start("k", BODY);
    StepClaimer.Demand demand = new StepClaimer.Demand("a", 5, LEASE, null);

    assertThat(inOneRound(demand, demand))
        .map(taken -> ((StepClaimer.Taken) taken).claims().size())
        .containsExactly(1, 0);
  }

  @Test
  void aLargeBodyComesBackWhole() {
    byte[] body = new byte[3 * Slice.SIZE + 1];
    new Random(1).nextBytes(body);
    start("k", new Payload(Payload.Form.BYTES, null, body, "{}"));
    Claim claim = claim("a", 1).get(0);

    assertThat(store.db().read(sql -> store.steps().payload(sql, claim.stepId())).body())
        .isEqualTo(body);
  }

  @Test
  void aFailingWriteLeavesNothingAndSparesItsGroup() {
    Function<String, Function<Sql, Long>> starting =
        key ->
            sql ->
                store
                    .starts()
                    .start(
                        sql,
                        "flow",
                        RunOrigin.of(key, clock.instant()),
                        List.of(new NewStep("a", BODY)))
                    .id();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    store.db().submit(sql -> gate.join());
    var before = store.db().submit(starting.apply("before"));
    var failing = store.db().submit(starting.apply("failing").andThen(id -> Math.floorDiv(id, 0)));
    var after = store.db().submit(starting.apply("after\0"));
    gate.complete(null);

    assertThatThrownBy(failing::join).hasCauseInstanceOf(ArithmeticException.class);
    assertThat(claim("a", 10))
        .extracting(Claim::runId)
        .containsExactlyInAnyOrder(before.join(), after.join());
  }
}
