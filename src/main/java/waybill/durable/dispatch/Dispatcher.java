package waybill.durable.dispatch;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import waybill.base.BackgroundTasks;
import waybill.base.Backoff;
import waybill.base.ClockWatch;
import waybill.base.Digest;
import waybill.base.settings.Secrets;
import waybill.durable.db.DatabaseException;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.DueTimes;
import waybill.durable.queue.FlowPauses;
import waybill.durable.queue.JournalRows;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.StepNames;
import waybill.durable.queue.Store;
import waybill.durable.queue.Undo;
import waybill.durable.queue.WakeUpKind;

/** Wakes each consumer when one of its steps is due. No waiting step has a thread or a timer. */
public final class Dispatcher implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Dispatcher.class);

  static final Duration LEASE = Duration.ofSeconds(15);

  private static final long RENEW_NANOS = LEASE.toNanos() / 5;

  private final Store store;
  private final FailurePolicy failures;
  private final Secrets secrets;
  private final Function<Payload, String> readable;
  private final ClaimLeases leases;
  private final Runnable bell;
  private final Scheduler scheduler;
  private final Duration computeLimit;
  private final Semaphore largeFiles = new Semaphore(1, true);
  private final SuspectTurns turns = new SuspectTurns();
  private final Map<String, ClaimFeed> feeds = new ConcurrentHashMap<>();
  private final Map<List<String>, LongAdder> attempts = new ConcurrentHashMap<>();
  private final Map<String, StepRoutes> routes = new ConcurrentHashMap<>();
  private final Lock largeBody = new ReentrantLock(true);
  private volatile Map<String, List<StepOptions>> subscribers = Map.of();
  private volatile boolean running;
  private volatile Instant alarm = Instant.MIN;
  private long polledAt = System.nanoTime();
  private long renewedAt = System.nanoTime();

  /**
   * Creates the dispatcher. {@code readable} gives the text that a sender wrote in a run's input.
   */
  public Dispatcher(
      Store store,
      Backoff backoff,
      Duration computeLimit,
      Secrets secrets,
      Function<Payload, String> readable,
      BackgroundTasks tasks) {
    this.secrets = secrets;
    this.readable = readable;
    this.store = store;
    this.failures = new FailurePolicy(store.clock(), backoff, store.flows());
    this.leases = new ClaimLeases(store, new RunEvents(this));
    this.computeLimit = computeLimit;
    this.bell = tasks.add("dispatcher", this::dispatch);
    tasks.add("leases", this::tendLeases);
    tasks.add("journals", this::sweepJournals);
    tasks.add("deadlines", new RunDeadlines(this)::sweep);
    tasks.add("batches", new Collector(this)::tend);
    this.scheduler = new Scheduler(this, store);

    store.sentSignals().onSent(tasks.add("signals", this::spreadSignals));
    tasks.every(Duration.ofSeconds(10), "unconsumed", new UnconsumedWork(this)::report);
  }

  /**
   * Begins to claim. Called when every route has started, so that each hand-off has its consumer.
   */
  public void start() {
    leases.recover(!store.db().shared());
    store.wakeUps().onDue(name -> Optional.ofNullable(feeds.get(name)).ifPresent(ClaimFeed::poll));
    running = true;
  }

  /** Keeps the queue moving after the clock was set back. */
  public void follow(ClockWatch.SetBack change) {
    new DueTimes(store).follow(change);
    store
        .db()
        .change(
            sql ->
                PendingStep.names(sql)
                    .forEach(name -> store.leases().trimLeases(sql, name, LEASE)));
    feeds.values().forEach(ClaimFeed::poll);
  }

  /** Claims no more, and waits for the attempts under way, which begin no further call. */
  public void drain(Duration patience) {
    running = false;
    if (!leases.isEmpty()) {
      LOG.infof("Waiting up to %d s for the calls under way", patience.toSeconds());
    }
    long end = System.nanoTime() + patience.toNanos();
    while (!leases.isEmpty() && end - System.nanoTime() > 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  @Override
  public void close() {
    leases.releaseAll();
  }

  /** The steps that loaded routes consume. */
  public List<StepOptions> steps() {
    return feeds.values().stream()
        .map(ClaimFeed::options)
        .sorted(Comparator.comparing(StepOptions::name))
        .toList();
  }

  /** The steps that get each event of that kind. */
  public List<StepOptions> subscribers(String event) {
    return subscribers.getOrDefault(event, List.of());
  }

  private synchronized void listSubscribers() {
    subscribers =
        steps().stream()
            .filter(step -> step.event() != null)
            .collect(Collectors.groupingBy(step -> requireNonNull(step.event())));
  }

  /** How many attempts this process has made, by step and outcome. */
  public Map<List<String>, LongAdder> attempts() {
    return Collections.unmodifiableMap(attempts);
  }

  public void count(String step, AttemptOutcome outcome) {
    attempts
        .computeIfAbsent(
            List.of(step, outcome.getClass().getSimpleName().toLowerCase(Locale.ROOT)),
            key -> new LongAdder())
        .increment();
  }

  public Optional<StepOptions> step(String name) {
    return Optional.ofNullable(feeds.get(name)).map(ClaimFeed::options);
  }

  /**
   * Gives the step as the first of a run. It has its undo from the start, so that a cancel before
   * any attempt runs it too. If its flow is ordered, it has its line, unless it lacks a value, for
   * which its first attempt holds it.
   */
  public NewStep asFirst(NewStep step, RunOrigin origin) {
    Undo undo = step(step.name()).map(StepOptions::undo).orElse(null);
    String line = null;
    try {
      line = lineOf(step.name(), step.payload(), origin).orElse(null);
    } catch (RuntimeException noValue) {
      LOG.debugf("The run %s has no value to be ordered by", origin.label());
    }
    return new NewStep(step.name(), step.payload(), step.start(), undo, false, 0, line);
  }

  /** The line of a run with that input, if the flow is ordered. Throws if it has no value. */
  public Optional<String> lineOf(String flow, Payload input, RunOrigin origin) {
    return step(flow)
        .map(StepOptions::orderBy)
        .map(
            value ->
                WakeUpKind.TURN.signal(
                    Digest.of(store.names().firstOf(flow), value.apply(input, origin))));
  }

  /** Runs work that holds a large body in memory, while no other such work does. */
  public <E extends Exception> void withLargeBody(Work<E> work) throws E {
    largeBody.lock();
    try {
      work.run();
    } finally {
      largeBody.unlock();
    }
  }

  /**
   * Runs large-body work for a caller who is waiting. Gives nothing if other such work does not end
   * within {@code patience}.
   */
  public <T> Optional<T> withLargeBody(Duration patience, Supplier<T> work)
      throws InterruptedException {
    if (!largeBody.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      return Optional.empty();
    }
    try {
      return Optional.of(work.get());
    } finally {
      largeBody.unlock();
    }
  }

  /** The turn for an attempt that downloads or writes a large file. It keeps that until it ends. */
  public Semaphore largeFiles() {
    return largeFiles;
  }

  /** Work that may throw. */
  public interface Work<E extends Exception> {
    void run() throws E;
  }

  public boolean isRunning() {
    return running;
  }

  public void register(ClaimFeed feed) {
    String name = feed.options().name();
    if (feeds.putIfAbsent(name, feed) != null) {
      throw new IllegalStateException("Two routes start from durable:" + name);
    }
    listSubscribers();
    feed.pollAt(Instant.MIN);
  }

  public void unregister(ClaimFeed feed) {
    feeds.remove(feed.options().name(), feed);
    listSubscribers();
  }

  void wakeAt(Instant time) {
    if (time.isBefore(alarm) && time.isAfter(store.now())) {
      bell.run();
    }
  }

  public Store store() {
    return store;
  }

  /** Called for each step before the routes start. */
  public void describe(String step, StepRoutes its) {
    routes.put(step, its);
  }

  public StepRoutes routesOf(String step) {
    return requireNonNull(routes.get(step), step);
  }

  public SecretRedactor redactionFor(long runId) {
    return new SecretRedactor(
        secrets,
        () -> {
          try {
            return store
                .db()
                .read(sql -> new RunRestarter(store).input(sql, runId, true))
                .map(readable)
                .orElse("");
          } catch (DatabaseException e) {
            // With no input to compare with, everything that may be a secret is hidden.
            return "";
          }
        });
  }

  private Optional<Instant> sweepJournals(Instant now) {
    if (!store.db().read(JournalRows::anySpent)) {
      return Optional.empty();
    }
    store.db().change(JournalRows::sweep);
    return Optional.of(now);
  }

  private Optional<Instant> spreadSignals(Instant now) {
    while (running && store.db().read(store.sentSignals()::anyToSpread)) {
      store.db().change(store.sentSignals()::spread);
    }
    return Optional.empty();
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public SuspectTurns turns() {
    return turns;
  }

  /** How long an attempt may compute, apart from its calls. */
  public Duration computeLimit() {
    return computeLimit;
  }

  public FailurePolicy failures() {
    return failures;
  }

  public ClaimLeases leases() {
    return leases;
  }

  private Optional<Instant> dispatch(Instant now) {
    alarm = Instant.MAX;
    if (store.db().shared() && System.nanoTime() - polledAt > TimeUnit.MILLISECONDS.toNanos(900)) {
      // Poll the queue, because other nodes add steps without telling this one.
      polledAt = System.nanoTime();
      store
          .db()
          .read(sql -> store.claims().nextDue(sql, feeds.keySet()))
          .forEach(
              (name, due) ->
                  Optional.ofNullable(feeds.get(name)).ifPresent(feed -> feed.pollAt(due)));
    }
    feeds.values().forEach(ClaimFeed::pump);
    Optional<Instant> next =
        feeds.values().stream()
            .map(ClaimFeed::nextPoll)
            .filter(now::isBefore)
            .min(Comparator.naturalOrder());
    alarm = next.orElse(Instant.MAX);
    return next;
  }

  private Optional<Instant> tendLeases(Instant now) {
    if (System.nanoTime() - renewedAt > RENEW_NANOS) {
      renewedAt = System.nanoTime();
      leases.renew();
      leases.recover(false);
      if (store.db().shared()) {
        store.db().change(sql -> StepNames.stillLoaded(sql, feeds.keySet()));
      }
    }
    FlowPauses pauses = store.pauses();
    if (store.db().read(pauses::anyResuming)) {
      store.db().change(pauses::wakeResumed);
      return Optional.of(now);
    }
    return Optional.empty();
  }
}
