package waybill.durable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.db.Database;
import waybill.durable.dispatch.Collector;
import waybill.durable.dispatch.CronSchedule;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.Schedule;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.RoutePosition;
import waybill.durable.journal.TriggerHandOffs;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;
import waybill.durable.queue.Undo;

/** One {@code durable:} URI. */
@UriEndpoint(scheme = "durable", title = "Durable step", syntax = "durable:NAME")
@Sets(name = "runId", kind = Sets.Kind.RESERVED_VARIABLE, description = "The run's number.")
@Sets(
    name = ExchangePayloads.RUN_KEY,
    kind = Sets.Kind.RESERVED_VARIABLE,
    description =
        "The run's key. Only a route that takes work in, or checks a request, may set it.")
@Sets(
    name = "attempt",
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "The number of this attempt of the step, from 1.")
@Sets(
    name = "unclearAt",
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "The last time that the step sent a change without learning whether it arrived.")
@Sets(name = "receivedAt", description = "The time at which the work arrived.")
@Sets(name = "caller", description = "The name of the API's caller, in a flow that has a check.")
@Sets(name = "headers", description = "A webhook's headers, without its credentials.")
@Sets(name = "previous", description = "In a scheduled flow, the final body of the last done run.")
@Sets(
    name = "heldRun",
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "In a flow on event=held, the key of the run that is held.")
@Sets(
    name = "doneRun",
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "In a flow on event=done or event=mended, the key of the run that is done.")
@Sets(
    name = "triedAt",
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "In an undo, the time at which its step was last tried.")
@Sets(name = "corrected", description = "True if a person has corrected the run's input.")
@Sets(name = "cancelledBy", description = "In an undo, the person who cancelled the run.")
final class DurableEndpoint extends DeclaredEndpoint {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,63}");

  private static final int LONGEST_VALUE = 1000;
  private static final int MOST_COLLECTED = 10_000;

  private final Dispatcher dispatcher;

  @UriPath(
      description = "The name of the step. It may have letters, digits, hyphens and underscores.")
  private String name = "";

  @UriParam(label = "producer", description = "The step becomes due this long after the hand-off.")
  private Duration delay = Duration.ZERO;

  @UriParam(
      label = "producer",
      description =
          "If true, the step waits until the other hand-offs of the sending step are"
              + " done, and gets their results as its body.")
  private boolean join;

  @UriParam(
      label = "consumer",
      defaultValue = "4",
      description = "The number of attempts of this step that may run at once on each node.")
  private int concurrentConsumers = 4;

  @UriParam(
      label = "consumer",
      description = "If true, callers of the HTTP API may start a run at this step.")
  private boolean api;

  @UriParam(
      label = "consumer",
      description =
          "A route, written as direct:NAME, that may refuse an API request before it is"
              + " stored.")
  private @Nullable String check;

  @UriParam(
      label = "consumer",
      enums = "alert,held,mended,done",
      description =
          "The step gets each event of this kind: an alert, a run that is held for the first time, a run that was held and is now done (mended), or a run that has ended as done.")
  private @Nullable String event;

  @UriParam(
      label = "consumer",
      description = "Starts a run when the schedule is first loaded, and then at this interval.")
  private @Nullable Duration every;

  @UriParam(
      label = "consumer",
      description =
          "Starts runs by a cron expression of five fields: minute, hour, day, month and"
              + " weekday. A word such as @daily may stand for all five.")
  private @Nullable String cron;

  @UriParam(
      label = "consumer",
      description =
          "The time zone in which the cron expression is read. The default is the" + " system's.")
  private @Nullable String zone;

  @UriParam(
      label = "consumer",
      enums = "stripe,github,standard,slack,meta,hmac,token",
      description =
          "Lets a webhook start a run at this step, and names the way its requests are"
              + " signed.")
  private @Nullable String webhook;

  @UriParam(
      label = "consumer",
      description =
          "The step, written as durable:NAME, that undoes this one if the run fails or is"
              + " cancelled.")
  private @Nullable String undo;

  @UriParam(
      label = "consumer",
      description =
          "Describes what this step makes. People see the text while that has not been"
              + " undone.")
  private @Nullable String makes;

  @UriParam(
      label = "consumer",
      description =
          "A run that starts at this step fails, and is undone, if it has not ended after"
              + " this long.")
  private @Nullable Duration deadline;

  @UriParam(
      label = "consumer",
      description =
          "The name that this step or flow had before. Its waiting work, keys, cursor and history carry over.")
  private @Nullable String formerly;

  @UriParam(
      label = "consumer",
      description =
          "Runs for which this gives the same value go one at a time, in the order in which they were accepted. It may hold Simple expressions.")
  private @Nullable String orderBy;

  @UriParam(
      label = "consumer",
      description =
          "Gathers the hand-offs to this name, and starts a run with their list once there are this many. It needs within, every or cron.")
  private int collect;

  @UriParam(
      label = "consumer",
      description = "With collect, a run starts at the latest this long after its first item came.")
  private @Nullable Duration within;

  DurableEndpoint(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  @Override
  protected void validate() {
    require(NAME.matcher(name).matches(), "a step's name has only letters, digits, - and _");
    require(
        undo == null || undo.matches("durable:" + NAME),
        "an undo is a step, written as durable:NAME");
    require(
        formerly == null || NAME.matcher(formerly).matches(),
        "formerly is one name, without durable:");
    require(makes == null || undo != null, "makes does nothing without an undo");
    require(
        check == null || check.startsWith("direct:"), "a check is a route, written as direct:NAME");
    require(check == null || api, "check does nothing without api=true");
    require(
        check == null || webhook == null,
        "a webhook would go past the check. Give each a flow of its own");
    require(
        !join || delay.isZero(), "a join has no delay. Put the delay on a hand-off in its step");
    require(every == null || cron == null, "a schedule has either every or cron");
    require(zone == null || cron != null, "zone does nothing without cron");
    require(every == null || every.toSeconds() > 0, "every must be a second or more");
    validateBatches();
    requireSimple("orderBy", orderBy);
    require(
        orderBy == null || (schedule() == null && !"alert".equals(event)),
        "orderBy does nothing on a scheduled flow or on alerts");
    require(
        schedule() == null || !(api || webhook != null || event != null),
        "a scheduled flow never has two runs at once, so nothing else can start it. Give each a flow of its own");
  }

  private void validateBatches() {
    require(within == null || collect > 0, "within does nothing without collect");
    if (collect > 0) {
      require(collect <= MOST_COLLECTED, "a batch has at most 10,000 items");
      require(
          (within == null) != (ticks() == null),
          "collect needs one of within, every and cron, which says when a batch starts that is not full");
      require(
          !api && webhook == null && event == null,
          "collect gathers hand-offs. Take the work in with a flow of its own, which hands off to this one");
    }
  }

  private Collector.@Nullable Terms batches() {
    Schedule ticks = ticks();
    return collect == 0
        ? null
        : new Collector.Terms(
            collect,
            first ->
                ticks == null
                    ? first.plus(requireNonNull(within))
                    : ticks.next(Instant.EPOCH, first));
  }

  private @Nullable BiFunction<Payload, RunOrigin, String> order() {
    if (orderBy == null) {
      return null;
    }
    Function<Exchange, String> value = key(orderBy, "orderBy", LONGEST_VALUE);
    return (input, origin) -> {
      Exchange exchange = createExchange();
      ExchangePayloads.restore(exchange, input, origin);
      return value.apply(exchange);
    };
  }

  private @Nullable Schedule schedule() {
    return collect > 0 ? null : ticks();
  }

  private @Nullable Schedule ticks() {
    return every != null
        ? new Schedule.Every(every)
        : cron == null ? null : new CronSchedule(cron, zone);
  }

  @Override
  public Producer createProducer() {
    return producer(this::handOff);
  }

  /**
   * Hands the exchange off to this step. Inside a durable step, that adds a step to the current
   * run, unless an idempotentConsumer around the hand-off gives it a key. In all other cases it
   * starts a run.
   */
  private void handOff(Exchange exchange) {
    if (!delay.isZero()) {
      exchange.removeVariable(StepOptions.LINK_TRAIL);
    }
    NewStep step =
        join
            ? new NewStep(name, ExchangePayloads.withoutBody(exchange), new NewStep.Start.Join())
            : new NewStep(name, ExchangePayloads.of(exchange), new NewStep.Start.After(delay));
    String key = exchange.getVariable(ExchangePayloads.RUN_KEY, String.class);
    boolean ownRun = RoutePosition.of(exchange).takeKeyFor(name);
    Optional<Attempt> attempt = Attempt.in(exchange);
    Optional<TriggerHandOffs> arrival = TriggerHandOffs.in(exchange);
    if (attempt.isPresent() && ownRun) {
      RunOrigin parent = attempt.get().claim().origin();
      RunOrigin origin =
          new RunOrigin(
              key,
              Causes.line(key),
              "",
              parent.receivedAt(),
              parent.caller(),
              parent.sender(),
              parent.subject());
      attempt
          .get()
          .start(
              new NewRun(origin, dispatcher.asFirst(step, origin), attempt.get().claim().runId()));
    } else if (attempt.isPresent()) {
      attempt.get().handOff(exchange, step);
    } else if (arrival.isPresent()) {
      RunOrigin origin = arrival.get().originFor(key);
      arrival.get().start(origin, dispatcher.asFirst(step, origin));
    } else {
      exchange.setVariable("runId", startNow(key, step));
    }
  }

  private long startNow(@Nullable String key, NewStep first) {
    if (key == null || key.isBlank()) {
      throw new IllegalStateException(
          "the hand-off to durable:" + name + " has no key, so a crash could start it twice");
    }
    Store store = dispatcher.store();
    RunOrigin origin = RunOrigin.of(key, store.restores().receivedAt(store.now(), store.now()));
    return Database.await(
            store.queue().start(new NewRun(origin, dispatcher.asFirst(first, origin))))
        .id();
  }

  @Override
  public Consumer createConsumer(Processor route) throws Exception {
    Undo its =
        undo == null
            ? null
            : new Undo(undo.substring("durable:".length()), requireNonNullElse(makes, name));
    StepOptions options =
        new StepOptions(
            name,
            concurrentConsumers,
            api,
            check,
            event,
            its,
            deadline,
            schedule(),
            order(),
            batches());
    DurableConsumer consumer = new DurableConsumer(this, route, dispatcher, options);
    configureConsumer(consumer);
    return consumer;
  }
}
