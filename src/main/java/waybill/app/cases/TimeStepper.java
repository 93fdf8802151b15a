package waybill.app.cases;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import waybill.app.Waybill;
import waybill.base.settings.Misconfigured;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.Store;

/** A Waybill whose time passes only when it is told to. */
public record TimeStepper(Waybill waybill, MovableClock clock) {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /**
   * Deadlines and alerts have no due time in the queue, so a wait also stops this often on its way.
   */
  private static final int FEWEST_STOPS = 20;

  public void settle() {
    settle(PATIENCE);
  }

  /** Lets all happen that can at the clock's present time. */
  public void settle(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    // Work that ends between a round and the look at the queue may give the next round more to do.
    for (int quiet = 0, rounds = 0; quiet < 2; quiet = isBusy() ? 0 : quiet + 1) {
      if (System.nanoTime() - deadline > 0) {
        throw new Misconfigured(
            "The work never comes to rest. A step may hand off to itself without end.");
      }
      waybill.tasks().tendAll();
      if (++rounds > 4) { // leave the cores to the work
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(rounds > 40 ? 5 : 1));
      }
    }
  }

  /** It looks through the writer, so that it sees all that was submitted before. */
  private boolean isBusy() {
    return store()
        .db()
        .write(
            sql -> {
              List<String> steps = queuedSteps(sql);
              return steps.stream()
                      .anyMatch(name -> !store().leases().abandoned(sql, name, true).isEmpty())
                  || store().claims().nextDue(sql, steps).values().stream()
                      .anyMatch(due -> !due.isAfter(clock.instant()));
            });
  }

  private List<String> queuedSteps(Sql sql) {
    return PendingStep.names(sql).stream()
        .filter(name -> waybill.dispatcher().step(name).isPresent())
        .toList();
  }

  /**
   * Lets that much time pass, and stops at each moment at which something is due.
   *
   * @param ticking the flows whose schedules tick meanwhile
   * @param goOn is asked at each stop
   */
  public void pass(Duration time, List<StepOptions> ticking, BooleanSupplier goOn) {
    Instant end = clock.instant().plus(time);
    Duration stride = time.dividedBy(FEWEST_STOPS).plusSeconds(1);
    Optional<Instant> tick = tick(ticking);
    while (clock.instant().isBefore(end) && goOn.getAsBoolean()) {
      Instant now = clock.instant();
      Collection<Instant> due =
          store().db().read(sql -> store().claims().nextDue(sql, queuedSteps(sql))).values();
      Stream<Instant> gates =
          waybill.gates().gates().stream()
              .flatMap(gate -> Stream.ofNullable(gate.status(now).until()));
      clock.set(
          Stream.of(due.stream(), gates, tick.stream(), Stream.of(end, now.plus(stride)))
              .flatMap(times -> times)
              .filter(now::isBefore)
              .min(Comparator.naturalOrder())
              .orElseThrow());
      settle();
      tick = tick(ticking);
    }
  }

  /** Starts the runs whose tick has come, and gives the next tick. */
  private Optional<Instant> tick(List<StepOptions> flows) {
    Optional<Instant> next = waybill.dispatcher().scheduler().tend(clock.instant(), flows);
    if (!flows.isEmpty()) {
      settle();
    }
    return next;
  }

  /** All runs but Waybill's own, oldest first. */
  public List<History.Run> runs() {
    RunSearch search =
        RunSearch.of(null, null).hiding(store().flows().with(FlowTraits.Trait.HOUSEKEEPING));
    return store()
        .db()
        .read(sql -> search.page(sql, Long.MAX_VALUE, Integer.MAX_VALUE - 1))
        .runs()
        .stream()
        .sorted(Comparator.comparing(History.Run::id))
        .toList();
  }

  public Store store() {
    return waybill.store();
  }
}
