package waybill.durable.dispatch;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.ScheduleRow;
import waybill.durable.queue.Store;

/**
 * Starts the runs of scheduled flows. A tick and its run are one transaction under the lock of the
 * schedule's row, so any number of nodes start one run. A tick that cannot start stays due, and the
 * ticks that pass meanwhile are left out.
 */
public final class Scheduler {
  /** How far the clocks of two nodes may differ without counting as set back. */
  private static final Duration SKEW = Duration.ofSeconds(5);

  private final Dispatcher dispatcher;
  private final Store store;

  /**
   * The flows whose rule this process has stored. Each is stored only once, or two nodes with
   * different rules would keep overwriting each other.
   */
  private final Set<String> adopted = new HashSet<>();

  Scheduler(Dispatcher dispatcher, Store store) {
    this.dispatcher = dispatcher;
    this.store = store;
  }

  /** How the schedules of the loaded routes stand. */
  public List<ScheduleRow> all(Sql sql) {
    return dispatcher.steps().stream()
        .filter(step -> step.schedule() != null)
        .flatMap(step -> ScheduleRow.of(sql, step.name()).stream())
        .toList();
  }

  /** Starts the runs whose tick has come, and returns the next tick. */
  public Optional<Instant> tend(Instant time) {
    return tend(time, dispatcher.steps());
  }

  /** Does the same for these flows alone. */
  public Optional<Instant> tend(Instant time, List<StepOptions> flows) {
    Instant now = time.truncatedTo(ChronoUnit.MILLIS);
    List<Instant> ticks = new ArrayList<>();
    for (StepOptions step : flows) {
      Schedule schedule = step.schedule();
      if (schedule != null && dispatcher.isRunning()) {
        ticks.add(tend(step.name(), schedule, now));
      }
    }
    return ticks.stream().filter(now::isBefore).min(Comparator.naturalOrder());
  }

  /** Gives the flow's next tick. */
  private Instant tend(String flow, Schedule schedule, Instant now) {
    if (!adopted.contains(flow)) {
      store.db().change(sql -> adopt(sql, locked(sql, flow, schedule, now), schedule, now));
      adopted.add(flow);
    }
    return store
        .db()
        .read(
            sql ->
                ScheduleRow.of(sql, flow)
                    .filter(row -> !isDue(sql, row, now) && !isSetBack(sql, row, schedule, now)))
        .orElseGet(
            () ->
                store.db().write(sql -> tick(sql, locked(sql, flow, schedule, now), schedule, now)))
        .nextAt();
  }

  private static ScheduleRow locked(Sql sql, String flow, Schedule schedule, Instant now) {
    return ScheduleRow.locked(sql, flow, schedule.toString(), schedule.first(now));
  }

  /** Stores an edited rule and plans its first tick. A tick that is already due stays due. */
  private static void adopt(Sql sql, ScheduleRow row, Schedule schedule, Instant now) {
    if (!row.rule().equals(schedule.toString())) {
      row.plan(
          sql, schedule.toString(), row.nextAt().isAfter(now) ? schedule.first(now) : row.nextAt());
    }
  }

  private boolean isDue(Sql sql, ScheduleRow row, Instant now) {
    return !row.nextAt().isAfter(now)
        && !row.busy()
        && !store.pauses().paused(sql).contains(row.flow());
  }

  /**
   * Whether the clock went back, so that a tick which has had no run now comes before the planned
   * one.
   */
  private boolean isSetBack(Sql sql, ScheduleRow row, Schedule schedule, Instant now) {
    Instant next = schedule.next(now, now);
    return row.nextAt().isAfter(next.plus(SKEW))
        && store.starts().find(sql, row.flow(), key(row, next)).isEmpty();
  }

  private ScheduleRow tick(Sql sql, ScheduleRow row, Schedule schedule, Instant now) {
    if (isDue(sql, row, now)) {
      start(sql, row, key(row, row.nextAt()));
      row.plan(sql, row.rule(), schedule.next(row.nextAt(), now));
    } else if (isSetBack(sql, row, schedule, now)) {
      row.plan(sql, row.rule(), schedule.next(now, now));
    }
    return ScheduleRow.of(sql, row.flow()).orElseThrow();
  }

  private static String key(ScheduleRow row, Instant tick) {
    return "tick:" + row.flow() + ":" + tick;
  }

  /** Adds to a hold of a scheduled flow's run that it blocks the schedule. */
  public AttemptOutcome explain(AttemptOutcome outcome, String flow) {
    return outcome instanceof AttemptOutcome.Held held
            && dispatcher.step(flow).map(StepOptions::schedule).isPresent()
        ? new AttemptOutcome.Held(
            held.cause().replaceFirst("\\.$", "")
                + ". This run blocks the schedule of "
                + flow
                + " until it is retried or cancelled.")
        : outcome;
  }

  /**
   * Starts a run outside the schedule. Starts none if the schedule's newest run is unfinished, or
   * is not {@code seen}, the run that the person last saw. Gives the newest run in either case.
   */
  public Started runNow(Sql sql, String flow, long seen) {
    Schedule schedule =
        dispatcher
            .step(flow)
            .map(StepOptions::schedule)
            .orElseThrow(() -> new HttpProblem(404, "The flow " + flow + " has no schedule."));
    Instant now = store.now().truncatedTo(ChronoUnit.MILLIS);
    ScheduleRow row = locked(sql, flow, schedule, now);
    return row.busy() || row.runId() != seen
        ? new Started(row.runId(), false)
        : start(sql, row, "run-now:" + flow + ":" + now);
  }

  /** A schedule's run, and whether this transaction has started it. */
  public record Started(long runId, boolean isNew) {}

  private Started start(Sql sql, ScheduleRow row, String key) {
    String variables = Json.text(Json.object().set("previous", row.previous(sql)));

    Instant now = store.now();
    Instant receivedAt =
        store.restores().receivedAt(Collections.min(List.of(row.nextAt(), now)), now);
    RunOrigin origin = RunOrigin.of(key, receivedAt);
    NewStep first =
        dispatcher.asFirst(
            new NewStep(row.flow(), Payload.json("{}").withVariables(variables)), origin);
    KnownRun run = store.starts().start(sql, row.flow(), origin, List.of(first));
    if (run.isNew()) {
      row.started(sql, run.id());
    }
    return new Started(run.id(), run.isNew());
  }
}
