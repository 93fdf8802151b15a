package waybill.durable;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.JournaledWaits;
import waybill.durable.journal.WaitState;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunDescription;
import waybill.durable.queue.Store;
import waybill.durable.queue.WakeUpKind;
import waybill.durable.queue.WakeUps;

/** {@code run:}, with which a route steers its own run. */
@UriEndpoint(scheme = "run", title = "Run", syntax = "run:ACTION", producerOnly = true)
public final class RunEndpoint extends ActionEndpoint {
  private static final Duration LOCK_POLL = Duration.ofSeconds(5);
  private static final int LARGEST_SIGNAL = 1 << 20;

  /** Matches the stray commas and spaces in a text such as "NAME, COMPANY" when a part is empty. */
  private static final Pattern LOOSE_ENDS = Pattern.compile("^[ ,]+| (?=,)|[ ,]+$");

  private final Store store;

  @UriPath(
      enums = "hold,fail,alert,wait,await,signal,exclusive,keep,describe",
      description = "The action to take on the current run.")
  private String action = "";

  @UriParam(description = "The reason that the operator reads. It may hold Simple expressions.")
  @Metadata(
      required = true,
      applicableFor = {"hold", "fail", "alert"})
  private String cause = "";

  @UriParam(
      name = "for",
      description =
          "How long run:wait pauses, or how long run:await waits for its signal. Without"
              + " it, run:await has no time limit.")
  @Metadata(applicableFor = {"wait", "await"})
  private @Nullable Duration time;

  @UriParam(
      description =
          "The time from which the wait is counted; if it is empty, the step goes on at"
              + " once. It may hold Simple expressions.")
  @Metadata(required = true, applicableFor = "wait")
  private String since = "";

  @UriParam(
      description =
          "The signal's key or, for run:exclusive, the name of a lock that only one"
              + " unfinished run of the flow may hold. It may hold Simple expressions.")
  @Metadata(
      required = true,
      applicableFor = {"await", "signal", "exclusive"})
  private String key = "";

  @UriParam(
      description =
          "The run's title in lists and alerts, which says whom or what it is about. It"
              + " may hold Simple expressions.")
  @Metadata(applicableFor = "describe")
  private String title = "";

  @UriParam(
      description =
          "A note of what the run has achieved, such as the id of a record. It may hold"
              + " Simple expressions.")
  @Metadata(applicableFor = "describe")
  private String outcome = "";

  public RunEndpoint(Store store) {
    this.store = store;
  }

  @Override
  public boolean needsStep() {
    return !action.equals("hold") && !action.equals("fail");
  }

  @Override
  public boolean hasEffect() {
    return action.equals("signal");
  }

  @Override
  protected void validate() {
    requireSimple("key", key);
    require(time != null || !action.equals("wait"), "the option for is missing");
    require(
        !action.equals("describe") || !(title + outcome).isEmpty(),
        "it needs a title, an outcome or both");
  }

  @Override
  protected Processor action() {
    return switch (action) {
      case "hold" -> throwing(Hold::new, simple(cause));
      case "fail" -> throwing(GiveUp::new, simple(cause));
      case "alert" -> alert(simple(cause));
      case "wait" -> waiting(simple(since), requireNonNull(time));
      case "await" -> await(signalKey());
      case "signal" -> signal(signalKey());
      case "exclusive" -> exclusive(simple(key));
      case "describe" -> describe();
      default -> exchange -> Attempt.of(exchange).keep(exchange);
    };
  }

  private static Processor throwing(
      Function<String, RuntimeException> verdict, Function<Exchange, String> cause) {
    return exchange -> {
      throw verdict.apply(cause.apply(exchange));
    };
  }

  /** Tells the operator once for each step and cause, whatever becomes of the attempt. */
  private Processor alert(Function<Exchange, String> cause) {
    return exchange -> {
      Attempt attempt = Attempt.of(exchange);
      String text = Causes.line(attempt.redaction().inText(cause.apply(exchange)));
      attempt
          .journal()
          .writeOnce(
              "alert " + text,
              sql -> store.problems().raiseForRun(sql, attempt.claim().runId(), text));
    };
  }

  /**
   * Sets the title and outcome. They are stored however the attempt ends, so a held run has them
   * too.
   */
  private Processor describe() {
    Map<RunDescription, Function<Exchange, String>> texts = new EnumMap<>(RunDescription.class);
    Map.of(RunDescription.TITLE, title, RunDescription.OUTCOME, outcome)
        .forEach(
            (kind, text) ->
                texts.compute(kind, (any, none) -> text.isEmpty() ? null : simple(text)));
    return exchange -> {
      Attempt attempt = Attempt.of(exchange);
      texts.forEach(
          (kind, text) -> {
            String line = Causes.line(attempt.redaction().inText(unlessEmptyBody(text, exchange)));
            if (line.startsWith(",") || line.endsWith(",") || line.contains(" ,")) {
              line = LOOSE_ENDS.matcher(line).replaceAll("");
            }
            if (!line.isEmpty()) {
              attempt.describe(kind, line);
            }
          });
    };
  }

  /** A call that has had its effect may have no reply. That is no reason to hold it for a label. */
  private static String unlessEmptyBody(Function<Exchange, String> text, Exchange exchange) {
    try {
      return text.apply(exchange);
    } catch (ExpressionFailure e) {
      if (e.kind() == ExpressionFailure.Kind.EMPTY_BODY) {
        return "";
      }
      throw e;
    }
  }

  /**
   * Pauses the step until {@code time} has passed since the given start. The end is compared with
   * the attempt's start and not with now, so that everything the step has read is from after the
   * wait.
   */
  private Processor waiting(Function<Exchange, String> since, Duration time) {
    return exchange -> {
      Attempt attempt = Attempt.of(exchange);
      String start = since.apply(exchange);
      if (!start.isEmpty() && attempt.startedAt().isBefore(Instant.parse(start).plus(time))) {
        attempt.lookAgain(exchange, AttemptOutcome.Wait.until(Instant.parse(start).plus(time)));
      }
    };
  }

  private Function<Exchange, String> signalKey() {
    return key(key, "the signal's key", NewSignal.LONGEST_KEY);
  }

  private Processor await(Function<Exchange, String> key) {
    return exchange -> {
      JournaledWaits waits = Attempt.of(exchange).waits();
      WaitState state = waits.await(exchange, key.apply(exchange), time, JournaledWaits.Terms.NONE);
      if (state instanceof WaitState.Signalled signal) {
        ExchangePayloads.restoreBody(exchange, waits.body(signal));
      } else if (state instanceof WaitState.TimedOut) {
        exchange.getMessage().removeHeader(Exchange.CONTENT_TYPE);
        exchange.getMessage().setBody(null);
      }
    };
  }

  private static Processor signal(Function<Exchange, String> key) {
    return exchange -> {
      Payload body = ExchangePayloads.bodyToKeep(exchange);
      if (body.body().length > LARGEST_SIGNAL) {
        throw new Hold("a signal's body is larger than 1 MB");
      }
      Attempt.of(exchange).signal(new NewSignal(key.apply(exchange), body, null));
    };
  }

  private Processor exclusive(Function<Exchange, String> key) {
    return exchange -> {
      Attempt attempt = Attempt.of(exchange);
      Claim claim = attempt.claim();
      String name = Digest.of(store.names().firstOf(claim.flow()), key.apply(exchange));
      long holder = store.db().write(sql -> store.runs().takeLock(sql, name, claim.runId()));
      if (holder != claim.runId()) {
        attempt.journal().lookAgain();
        attempt.await(
            exchange,
            WakeUpKind.END_OF_RUN.signal(holder),
            store.now().plus(LOCK_POLL),
            sql -> !WakeUps.watch(sql, holder));
      }
    };
  }
}
