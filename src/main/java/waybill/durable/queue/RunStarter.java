package waybill.durable.queue;

import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** Starts runs. A run is unique by flow and key, which is all the deduplication there is. */
public final class RunStarter {
  private static final SetWrite<KnownRun> RUNS =
      new Columns<KnownRun>("run")
          .number("id", KnownRun::id)
          .text("flow", KnownRun::flow)
          .text("run_key", run -> run.origin().key())
          .text("label", run -> run.origin().label())
          .text("digest", run -> run.origin().digest())
          .text("caller", run -> run.origin().caller())
          .text("sender", run -> run.origin().sender())
          .text("subject", run -> run.origin().subject())
          .text("state", run -> "active")
          .time("received_at", run -> run.origin().receivedAt())
          .time("created_at", KnownRun::createdAt)
          .insert();
  private static final SetWrite<Map.Entry<Long, Long>> LINKS =
      new Columns<Map.Entry<Long, Long>>("run_link")
          .number("run_id", Map.Entry::getKey)
          .number("started_by", Map.Entry::getValue)
          .insert();

  private record Wanted(
      String flow, RunOrigin origin, List<NewStep> first, @Nullable Long startedBy) {}

  private final Clock clock;
  private final StepStore steps;
  private final ProblemStore problems;
  private final Restores restores;

  RunStarter(Clock clock, StepStore steps, ProblemStore problems, Restores restores) {
    this.restores = restores;
    this.clock = clock;
    this.steps = steps;
    this.problems = problems;
  }

  /** Starts a run, or gives the one that this flow already has under that key. */
  public KnownRun start(Sql sql, String flow, RunOrigin origin, List<NewStep> first) {
    return prepare(sql, List.of(new Wanted(flow, origin, first, null))).get().get(0);
  }

  /** Like {@link #start} for many runs. */
  public List<KnownRun> startAll(Sql sql, List<NewRun> starts) {
    return startSoon(sql, starts).get();
  }

  /** Queues the query for the keys. The returned supplier starts the runs that do not exist yet. */
  Supplier<List<KnownRun>> startSoon(Sql sql, List<NewRun> starts) {
    if (starts.isEmpty()) {
      return List::of;
    }
    List<Wanted> wanted = new ArrayList<>();
    for (NewRun run : starts) {
      wanted.add(new Wanted(run.flow(), run.origin(), List.of(run.first()), run.startedBy()));
    }
    return prepare(sql, wanted);
  }

  private Supplier<List<KnownRun>> prepare(Sql sql, List<Wanted> wanted) {
    LongSupplier runIds = sql.newIds("run", wanted.size());
    LongSupplier stepIds =
        StepStore.newIds(sql, wanted.stream().mapToInt(run -> run.first.size()).sum());
    Supplier<List<KnownRun>> found =
        withKeysSoon(sql, wanted.stream().map(run -> run.origin.key()));
    return () -> {
      Map<List<String>, KnownRun> known = new HashMap<>();
      found.get().forEach(run -> known.put(List.of(run.flow(), run.origin().key()), run));
      NewRows rows = new NewRows(runIds, stepIds);
      List<KnownRun> all = new ArrayList<>();
      for (Wanted run : wanted) {
        all.add(
            known.computeIfAbsent(
                List.of(run.flow, Sql.storable(run.origin.key())), key -> rows.add(sql, run)));
      }
      rows.write(sql);
      return all;
    };
  }

  /** The rows of the runs that one call starts. */
  private final class NewRows {
    private final LongSupplier runIds;
    private final LongSupplier stepIds;
    private final List<KnownRun> runs = new ArrayList<>();
    private final List<Map.Entry<Long, Long>> links = new ArrayList<>();
    private final List<StepStore.Added> firstSteps = new ArrayList<>();
    private final List<ProblemStore.Raised> holds = new ArrayList<>();

    NewRows(LongSupplier runIds, LongSupplier stepIds) {
      this.runIds = runIds;
      this.stepIds = stepIds;
    }

    KnownRun add(Sql sql, Wanted wanted) {
      long id = runIds.getAsLong();
      KnownRun run =
          new KnownRun(
              id, wanted.flow, wanted.origin, clock.instant().truncatedTo(ChronoUnit.MICROS), true);
      runs.add(run);
      restores.started(sql, run, wanted.startedBy);
      if (wanted.startedBy != null) {
        links.add(Map.entry(id, wanted.startedBy));
      }
      for (NewStep step : wanted.first) {
        long stepId = stepIds.getAsLong();
        firstSteps.add(new StepStore.Added(stepId, id, step, false, 0));
        if (step.start() instanceof NewStep.Start.Held held) {
          holds.add(
              ProblemStore.Raised.ofStep(
                  stepId, id, wanted.flow, wanted.origin.label(), held.cause(), false));
        }
      }
      RunCounts.add(sql, wanted.flow, run.createdAt(), RunCounts.STARTED);
      return run;
    }

    void write(Sql sql) {
      sql.writeAll(RUNS, runs);
      sql.writeAll(LINKS, links);
      steps.addAll(sql, Turns.lineUp(sql, firstSteps));
      problems.raise(sql, holds);
    }
  }

  public Optional<KnownRun> find(Sql sql, String flow, String key) {
    return withKeys(sql, List.of(key)).stream().filter(run -> run.flow().equals(flow)).findAny();
  }

  /** The runs of any flow that have one of these keys. */
  public List<KnownRun> withKeys(Sql sql, List<String> keys) {
    return withKeysSoon(sql, keys.stream()).get();
  }

  /** The runs that people know by one of these labels. This reads all runs. */
  public List<KnownRun> withLabels(Sql sql, List<String> labels) {
    return matching(sql, "case when label = '' then run_key else label end", labels.stream()).get();
  }

  private static Supplier<List<KnownRun>> withKeysSoon(Sql sql, Stream<String> keys) {
    return matching(sql, "run_key", keys);
  }

  private static Supplier<List<KnownRun>> matching(Sql sql, String value, Stream<String> keys) {
    return sql.soon(
        "select id, flow, created_at, run_key, label, digest, received_at, caller, sender, subject from run where "
            + value
            + " = any(?)",
        row ->
            new KnownRun(
                row.number("id"),
                row.text("flow"),
                RunOrigin.from(row),
                row.time("created_at"),
                false),
        (Object) keys.map(Sql::storable).toArray(String[]::new));
  }
}
