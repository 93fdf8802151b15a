package waybill.durable.queue;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import waybill.durable.db.BatchedWork;
import waybill.durable.db.Database;
import waybill.durable.db.Sql;

/**
 * The three hot operations: storing outcomes, starting runs and claiming steps. All that are asked
 * for during one commit are done together in the next, in three round trips to PostgreSQL.
 */
public final class QueueRound {
  record Start(NewRun run, BiConsumer<Sql, KnownRun> then) {}

  private final Database db;
  private final OutcomeBatch outcomes;
  private final RunStarter starter;
  private final StepClaimer claimer;
  private final BatchedWork<Object, Object> round = this::write;

  QueueRound(Database db, OutcomeBatch outcomes, RunStarter starter, StepClaimer claimer) {
    this.db = db;
    this.outcomes = outcomes;
    this.starter = starter;
    this.claimer = claimer;
  }

  /**
   * Stores the outcome with its hand-offs, and gives whether the claim was still valid.
   *
   * @param urgent false while more outcomes are about to follow
   */
  public CompletableFuture<Boolean> end(Claim claim, AttemptReport report, boolean urgent) {
    return db.submit(round, new Ending(claim, report), urgent).thenApply(Boolean.class::cast);
  }

  /** Starts the run, or gives the one that its flow has under that key. */
  public CompletableFuture<KnownRun> start(NewRun run) {
    return start(run, (sql, known) -> {});
  }

  /** Like {@link #start(NewRun)}, with a further write in the same transaction. */
  public CompletableFuture<KnownRun> start(NewRun run, BiConsumer<Sql, KnownRun> then) {
    return db.submit(round, new Start(run, then)).thenApply(KnownRun.class::cast);
  }

  public CompletableFuture<StepClaimer.Taken> claim(StepClaimer.Demand demand) {
    return db.submit(round, demand).thenApply(StepClaimer.Taken.class::cast);
  }

  /**
   * The first reads of all three share a round trip, so the outcomes may outdate the other two.
   * Neither does harm. If an outcome has used a start's key, the unique key fails the group, which
   * is tried again in parts. And a claim has only learnt in which lanes to look.
   */
  List<Object> write(Sql sql, List<Object> requests) {
    List<Start> starts = only(Start.class, requests);
    Supplier<List<Boolean>> ending = outcomes.storeSoon(sql, only(Ending.class, requests));
    Supplier<List<KnownRun>> starting =
        starter.startSoon(sql, starts.stream().map(Start::run).toList());
    Supplier<List<StepClaimer.Taken>> claiming =
        claimer.claimSoon(sql, only(StepClaimer.Demand.class, requests));

    Iterator<Boolean> ended = ending.get().iterator();
    List<KnownRun> runs = starting.get();
    for (int i = 0; i < runs.size(); i++) {
      starts.get(i).then.accept(sql, runs.get(i));
    }
    Iterator<KnownRun> started = runs.iterator();
    Iterator<StepClaimer.Taken> taken = claiming.get().iterator();

    List<Object> results = new ArrayList<>();
    for (Object request : requests) {
      results.add(
          (request instanceof Ending ? ended : request instanceof Start ? started : taken).next());
    }
    return results;
  }

  private static <T> List<T> only(Class<T> kind, List<Object> requests) {
    return requests.stream().filter(kind::isInstance).map(kind::cast).toList();
  }
}
