package waybill.durable.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.angus.mail.imap.protocol.BODY;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.db.Database;
import waybill.durable.db.Postgres;
import waybill.durable.db.Sql;
import waybill.testing.Link;
import waybill.testing.OneDatabase;
import waybill.testing.TestClock;
import waybill.testing.TestDatabase;

/** A group of work takes as many round trips to PostgreSQL for many runs as for few. */
@OneDatabase
class RoundTripsTest {
  private static final Payload BODY = Payload.json("{}");

  private final TestClock clock = new TestClock();
  @AutoClose private Link link;
  @AutoClose private Database db;
  private Store store;
  private final AtomicLong answers = new AtomicLong();

  @BeforeEach
  void open() {
    Postgres server = TestDatabase.postgres();
    link = new Link(TestDatabase.port());
    // An answer ends with ReadyForQuery. So does that to BEGIN, which the driver does not wait for.
    link.listen(
        sent -> answers.addAndGet(sent.matches("(?s).*(?<!BEGIN\0)Z\0\0\0\5[ITE]") ? 1 : 0));
    db =
        Database.open(
            new Postgres(
                TestDatabase.through(server.url(), link), server.username(), server.password()));
    store = Store.on(db, clock);
  }

  /** Runs the work in a transaction, which may take that many round trips with its commit. */
  private <T> T within(int roundTrips, Function<Sql, T> work) {
    AtomicLong before = new AtomicLong();
    T result =
        db.write(
            sql -> {
              before.set(answers.get());
              return work.apply(sql);
            });
    assertThat(answers.get() - before.get()).isBetween(1L, (long) roundTrips);
    return result;
  }

  private List<Claim> claimAll(String step, int count) {
    List<Object> demand = List.of(new StepClaimer.Demand(step, 1000, Duration.ofMinutes(1), null));
    List<Claim> claims =
        ((StepClaimer.Taken) within(3, sql -> store.queue().write(sql, demand)).get(0)).claims();
    assertThat(claims).hasSize(count);
    return claims;
  }

  private void end(List<Claim> claims, AttemptOutcome outcome) {
    AttemptReport report = AttemptReport.of(outcome, clock.instant(), null);
    List<Object> endings = claims.stream().<Object>map(claim -> new Ending(claim, report)).toList();
    assertThat(this.<List<Object>>within(2, sql -> store.queue().write(sql, endings)))
        .containsOnly(true);
  }

  @Test
  void outcomesStartsAndClaimsShareThreeRoundTrips() {
    List<NewRun> starts =
        IntStream.range(0, 40)
            .mapToObj(
                n -> new NewRun(RunOrigin.of("key" + n, clock.instant()), new NewStep("a", BODY)))
            .toList();
    db.change(sql -> store.starts().startAll(sql, starts.subList(0, 20)));
    List<Object> requests = new ArrayList<>();
    for (Claim claim : claimAll("a", 20)) {
      List<NewStep> next = claim.runId() % 2 == 0 ? List.of() : List.of(new NewStep("b", BODY));
      requests.add(
          new Ending(
              claim,
              AttemptReport.of(Outcomes.done(next, List.of(), BODY), clock.instant(), null)));
    }
    starts
        .subList(20, 40)
        .forEach(run -> requests.add(new QueueRound.Start(run, (sql, known) -> {})));
    Stream.of("a", "b")
        .forEach(
            step -> requests.add(new StepClaimer.Demand(step, 100, Duration.ofMinutes(1), null)));

    List<Object> results = within(3, sql -> store.queue().write(sql, requests));

    assertThat(results.subList(40, 42))
        .map(taken -> ((StepClaimer.Taken) taken).claims().size())
        .containsExactly(20, 10);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 300})
  void runsStartHandOffFailAndFinish(int count) {
    List<NewRun> starts =
        IntStream.range(0, count)
            .mapToObj(
                n -> new NewRun(RunOrigin.of("key" + n, clock.instant()), new NewStep("a", BODY)))
            .toList();
    List<Long> ids =
        within(2, sql -> store.starts().startAll(sql, starts)).stream().map(KnownRun::id).toList();

    end(claimAll("a", count), Outcomes.done(List.of(new NewStep("b", BODY)), List.of(), BODY));
    end(claimAll("b", count), new AttemptOutcome.Retry(clock.instant(), null, "503", false));
    end(claimAll("b", count), new AttemptOutcome.Held("refused"));
    assertThat(this.<Set<Long>>within(2, sql -> new ManualRetries(store).retryAll(sql, ids)))
        .containsExactlyElementsOf(ids);
    end(claimAll("b", count), Outcomes.done(List.of(), List.of(), BODY));

    assertThat(
            db.<Integer>read(
                sql -> sql.count("select count(*) as n from run where state = 'done'")))
        .isEqualTo(count);
  }
}
