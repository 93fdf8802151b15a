package waybill.operate.alert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import waybill.base.Json;
import waybill.base.settings.Settings;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.queue.FlowTraits.Trait;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.ProblemStore;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/**
 * Raises the {@code alert} event: at once for the first problem, then at most once an interval,
 * less often while nothing changes, and once when all is well again.
 */
public final class AlertRaiser {
  /** The flow that carries alerts. */
  public static final String FLOW = "alert";

  static final String EVENT = "alert";

  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);

  /** The pause while no alert gets out. More alerts would only pile up and then arrive at once. */
  private static final Duration PAUSE_WHILE_STUCK = Duration.ofHours(6);

  private final Store store;
  private final Dispatcher dispatcher;
  private final Duration interval;

  public AlertRaiser(Settings alert, Store store, Dispatcher dispatcher) {
    this.store = store;
    this.dispatcher = dispatcher;
    this.interval = alert.duration("interval", Duration.ofMinutes(10));
    // If one alert route could fail the run, that would drop the steps of the others too.
    store.flows().declare(FLOW, Trait.HOUSEKEEPING, Trait.REPORTS, Trait.MUST_SUCCEED);
    store.listeners().onEnd(FLOW, store.problems()::alertEnded);
  }

  public Optional<Instant> tend(Instant now) {
    if (store.db().read(sql -> kindDue(sql, AlertState.read(sql), now)).isPresent()) {
      store.db().change(sql -> raise(sql, now));
    }
    return Optional.empty();
  }

  /** Whether some route has failed to pass an alert on. */
  public boolean isFailing() {
    return store
        .db()
        .read(sql -> subscribers().stream().anyMatch(name -> PendingStep.isFailing(sql, name)));
  }

  private Optional<String> kindDue(Sql sql, AlertState state, Instant now) {
    ProblemStore problems = store.problems();
    Duration quiet = Duration.between(state.sentAt(), now).abs(); // the clock may be set back
    if (quiet.compareTo(interval) < 0 || subscribers().isEmpty()) {
      return Optional.empty();
    }
    String kind;
    if (problems.anyUntold(sql)) {
      kind = "problem";
    } else if (!state.troubled()) {
      return Optional.empty();
    } else if (!problems.anyTold(sql)) {
      kind = "recovery";
    } else if (quiet.compareTo(pause(state.reminders())) >= 0) {
      kind = "reminder";
    } else {
      return Optional.empty();
    }
    boolean stuck = subscribers().stream().allMatch(name -> PendingStep.isRetrying(sql, name));
    return stuck && quiet.compareTo(PAUSE_WHILE_STUCK) < 0 ? Optional.empty() : Optional.of(kind);
  }

  private Duration pause(int reminders) {
    return Collections.min(
        List.of(LONGEST_PAUSE, interval.multipliedBy(2L << Math.min(reminders, 20))));
  }

  private void raise(Sql sql, Instant now) {
    AlertState state = AlertState.lock(sql);
    kindDue(sql, state, now)
        .ifPresent(
            kind -> {
              KnownRun alert =
                  store.starts().start(sql, FLOW, RunOrigin.of("alert:" + now, now), List.of());
              if (!alert.isNew()) {
                return; // the clock was set back, and an alert has this time already
              }
              store.problems().markTold(sql, alert.id(), AlertSummary.MOST_LINES / 2);
              ObjectNode event = AlertSummary.of(sql, alert.id(), kind);
              Payload payload = Payload.json(Json.text(event));
              subscribers()
                  .forEach(
                      name ->
                          store.steps().add(sql, alert.id(), new NewStep(name, payload), false));
              boolean troubled =
                  event.path("waiting").asInt() > 0
                      || (state.troubled() && !kind.equals("recovery"));
              new AlertState(now, kind.equals("reminder") ? state.reminders() + 1 : 0, troubled)
                  .save(sql);
            });
  }

  private List<String> subscribers() {
    return dispatcher.subscribers(EVENT).stream().map(StepOptions::name).toList();
  }
}
