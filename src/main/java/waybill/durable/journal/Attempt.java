package waybill.durable.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.dispatch.StepRoutes;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.AttemptReport;
import waybill.durable.queue.Claim;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.RunDescription;

/**
 * One try of a step, as the components in its route see it. It travels as an exchange property, so
 * the copies that {@code split} and {@code multicast} make share it.
 */
public final class Attempt {
  private static final String PROPERTY = "WaybillAttempt";

  private final Claim claim;
  private final Dispatcher dispatcher;
  private final Instant startedAt;
  private final StepRoutes routes;
  private final CallJournal journal;
  private final SecretRedactor redaction;
  private final JournaledWaits waits;
  private final AttemptLimits limits;
  private final StepEntries entries;
  private final HandedOn next = new HandedOn();
  private final RecordedCalls calls = new RecordedCalls();
  private final List<Consumer<Sql>> writes = new ArrayList<>();
  private final Map<RunDescription, String> descriptions = new EnumMap<>(RunDescription.class);
  private final Set<String> named = new HashSet<>();
  private AttemptOutcome.@Nullable Wait suspension;
  private @Nullable Throwable haltedBy;
  private @Nullable Instant unclearAt;
  private volatile @Nullable UndoVariables forUndo;
  private boolean replayed;
  private boolean kept;
  private boolean over;

  public Attempt(Claim claim, Dispatcher dispatcher) {
    this.claim = claim;
    this.dispatcher = dispatcher;
    this.startedAt = dispatcher.store().now();
    this.routes = dispatcher.routesOf(claim.step());
    this.redaction = dispatcher.redactionFor(claim.runId());
    this.unclearAt = claim.unclearAt();
    this.journal = new CallJournal(this, claim, dispatcher.store(), routes);
    this.waits = new JournaledWaits(this, journal, dispatcher.store());
    this.limits = new AttemptLimits(this, dispatcher);
    this.entries = new StepEntries(this, dispatcher.store());
  }

  public void attachTo(Exchange exchange) {
    exchange.setProperty(PROPERTY, this);
    if (routes.inputIsBuilt()) {
      BodyOrigin.builtElsewhere(exchange);
    }
    exchange.setVariable("runId", claim.runId());
    exchange.setVariable("attempt", claim.attempt());
    Optional.ofNullable(claim.unclearAt())
        .ifPresent(time -> exchange.setVariable("unclearAt", time.toString()));
  }

  /** Has the variables of the step's exchange stored before each change, and at the end. */
  public void keepVariablesForUndo(Exchange exchange) {
    forUndo = new UndoVariables(this, dispatcher.store().undos(), exchange);
  }

  Optional<UndoVariables> forUndo() {
    return Optional.ofNullable(forUndo);
  }

  public static Optional<Attempt> in(Exchange exchange) {
    return Optional.ofNullable(exchange.getProperty(PROPERTY, Attempt.class));
  }

  /** The exchange's attempt, for an endpoint that start-up allows only inside a durable step. */
  public static Attempt of(Exchange exchange) {
    return in(exchange)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "This works only in a route that starts from durable:NAME"));
  }

  public Claim claim() {
    return claim;
  }

  public Instant startedAt() {
    return startedAt;
  }

  public CallJournal journal() {
    return journal;
  }

  public JournaledWaits waits() {
    return waits;
  }

  public AttemptLimits limits() {
    return limits;
  }

  public StepEntries entries() {
    return entries;
  }

  public SecretRedactor redaction() {
    return redaction;
  }

  /** Whether the step's routes have a handler that may go on after a failure. */
  public boolean catchesFailures() {
    return routes.catchFailures();
  }

  /** Whether the step is surely still this attempt's. Ask right before a call to the outside. */
  public boolean isLeased() {
    return dispatcher.leases().isCurrent(claim);
  }

  /** Notes a call that failed in such a way that it may or may not have had its effect. */
  public synchronized void unclear(Instant time) {
    unclearAt = time;
  }

  /** True the first time that this attempt gives the name, in whatever branch. */
  public synchronized boolean isFirst(String name) {
    return named.add(name);
  }

  /** Adds a write to the transaction that stores the outcome, whatever that is. */
  public synchronized void withOutcome(Consumer<Sql> write) {
    writes.add(write);
  }

  /** Gives the run a title or an outcome. The last one of each kind counts. */
  public synchronized void describe(RunDescription kind, String text) {
    descriptions.put(kind, text);
  }

  /** Adds a step to the run, or an item to a batch, if this attempt ends as done. */
  public synchronized void handOff(Exchange exchange, NewStep step) {
    requireUnderWay("durable:" + step.name());
    if (dispatcher.step(step.name()).map(StepOptions::collect).isPresent()) {
      next.collect(claim, step.name(), exchange, dispatcher.store());
    } else {
      limits.handsOff(step.payload());
      next.add(claim, step, RoutePosition.of(exchange).countSite());
    }
  }

  /** Starts a run of its own if this attempt ends as done. */
  public synchronized void start(NewRun run) {
    requireUnderWay("durable:" + run.flow());
    limits.handsOff(run.first().payload());
    next.runs.add(run);
  }

  /** Sends the signal if this attempt ends as done. */
  public synchronized void signal(NewSignal signal) {
    requireUnderWay("run:signal");
    next.signals.add(signal);
  }

  private void requireUnderWay(String to) {
    if (over) {
      throw new IllegalStateException("The hand-off to " + to + " came after its step had ended");
    }
  }

  /** Adds a call to the history. The caller has removed its secrets. */
  public void record(ObjectNode call) {
    String json = Json.text(call);
    synchronized (this) {
      calls.add(json);
    }
  }

  /** Adds a line to the history, among the calls. */
  public void tell(String line) {
    record(Json.object().put("destination", redaction.inText(line)));
  }

  /** Notes that a change was not made, because an earlier attempt had made it. */
  synchronized void replayed() {
    replayed = true;
  }

  /** Stops this undo and has the run end as done, so that nothing more is undone. */
  public synchronized void keep(Exchange exchange) {
    if (!claim.undoing()) {
      throw new IllegalStateException("run:keep works only in an undo");
    }
    kept = true;
    exchange.setRouteStop(true);
  }

  /**
   * Ends the attempt as a wait, after which the step starts again from its top. It throws no
   * exception, because an error handler could swallow that and the step would count as done.
   */
  public synchronized void suspend(Exchange exchange, AttemptOutcome.Wait wait) {
    if (suspension == null) {
      suspension = wait;
    }
    exchange.setRouteStop(true);
  }

  /**
   * Suspends the attempt until a signal or a time. {@code hasCome} runs as the wait is stored. It
   * catches a signal that came after the route looked for it, but before the step could be woken.
   */
  public void await(
      Exchange exchange, String signal, @Nullable Instant until, Predicate<Sql> hasCome) {
    suspend(exchange, new AttemptOutcome.Wait(until, signal, null, true));
    withOutcome(
        sql -> {
          if (hasCome.test(sql)) {
            dispatcher.store().wakeUps().wake(sql, signal, List.of(claim.stepId()));
          }
        });
  }

  /** Suspends the attempt. When the step resumes, its reads are made again and not replayed. */
  public void lookAgain(Exchange exchange, AttemptOutcome.Wait wait) {
    journal.lookAgain();
    suspend(exchange, wait);
  }

  /** Ends the attempt with a failure that no error handler sees. False if it was halted already. */
  synchronized boolean halt(Exchange exchange, Throwable failure) {
    exchange.setRouteStop(true);
    boolean first = haltedBy == null;
    if (first) {
      haltedBy = failure;
    }
    return first;
  }

  /** Stops this exchange too if any branch has suspended or halted the attempt. */
  synchronized boolean stopIfHalted(Exchange exchange) {
    boolean halted = suspension != null || haltedBy != null;
    if (halted) {
      exchange.setRouteStop(true);
    }
    return halted;
  }

  /** How the attempt ended, given what the route left. */
  public synchronized AttemptReport end(Exchange exchange) {
    forUndo().ifPresent(UndoVariables::keepAtEnd);
    over = true;
    AttemptOutcome outcome = ends().of(exchange, haltedBy, suspension);
    if (outcome instanceof AttemptOutcome.Done && replayed && calls.isEmpty()) {
      tell("Its calls were made by earlier attempts.");
    }

    waits.passOn();
    return report(outcome, descriptions, writes);
  }

  /** The report for when the real one could not be made or stored. The step is tried again. */
  public synchronized AttemptReport failed(Throwable failure) {
    over = true;
    AttemptOutcome outcome = ends().unstored(failure, !replayed && journal.isBlank());
    return report(outcome, Map.of(), List.of());
  }

  private AttemptEnd ends() {
    return new AttemptEnd(this, dispatcher, next, kept);
  }

  private AttemptReport report(
      AttemptOutcome outcome, Map<RunDescription, String> said, List<Consumer<Sql>> more) {
    List<Consumer<Sql>> all = new ArrayList<>();
    AttemptReport.Journal rest = journal.close(outcome, all);
    all.addAll(more);
    return new AttemptReport(outcome, startedAt, calls.json(), unclearAt, said, rest, all);
  }
}
