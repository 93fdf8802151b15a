package waybill.durable;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.store.Claim;
import waybill.store.NewStep;
import waybill.store.Outcome;
import waybill.store.Payload;
import waybill.store.Report;

/**
 * One try of a step, as the components in its route see it. It travels as an exchange property, so
 * the copies that {@code split} and {@code multicast} make share it.
 */
public final class Attempt {
  private static final String PROPERTY = "WaybillAttempt";
  private static final int MOST_CALLS_RECORDED = 200;

  private final Claim claim;
  private final Instant startedAt;
  private final Memo memo;
  private final List<NewStep> handOffs = new ArrayList<>();
  private final ArrayNode calls = Json.array();
  private final Map<String, Integer> occurrences = new HashMap<>();
  private Outcome.@Nullable Wait suspension;
  private boolean over;

  Attempt(Claim claim, Instant startedAt) {
    this.claim = claim;
    this.startedAt = startedAt;
    this.memo = new Memo(claim.memo());
  }

  void attachTo(Exchange exchange) {
    exchange.setProperty(PROPERTY, this);
    exchange.setVariable("runId", claim.runId());
    exchange.setVariable("attempt", claim.attempt());
  }

  static Optional<Attempt> in(Exchange exchange) {
    return Optional.ofNullable(exchange.getProperty(PROPERTY, Attempt.class));
  }

  /** The exchange's attempt, for an endpoint that works only inside a durable step. */
  public static Attempt of(Exchange exchange, String endpoint) {
    return in(exchange)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    endpoint + " works only in a route that starts from durable:NAME"));
  }

  public Claim claim() {
    return claim;
  }

  public Memo memo() {
    return memo;
  }

  /** Adds a step to the run if this attempt ends as done. */
  public synchronized void handOff(NewStep step) {
    if (over) {
      throw new IllegalStateException(
          "The hand-off to durable:"
              + step.name()
              + " came after its step had ended. Use to, split or multicast, which the step waits for.");
    }
    handOffs.add(step);
  }

  /** Adds a call to the history. The caller has removed its secrets. */
  public synchronized void record(ObjectNode call) {
    if (calls.size() == MOST_CALLS_RECORDED) {
      calls.remove(0);
    }
    calls.add(call);
  }

  /** Tells apart equal calls in one step: how many like it have succeeded in this attempt. */
  public synchronized int occurrence(String call) {
    return occurrences.getOrDefault(call, 0);
  }

  public synchronized void occurred(String call) {
    occurrences.merge(call, 1, Integer::sum);
  }

  /**
   * Ends the attempt as a wait, after which the step starts again from its top. This is no
   * exception, so that no error handler can swallow it and have the step count as done.
   */
  public synchronized void suspend(Exchange exchange, Outcome.Wait wait) {
    if (suspension == null) {
      suspension = wait;
    }
    exchange.setRouteStop(true);
  }

  /** Stops this exchange too if another branch has suspended the attempt. */
  public synchronized boolean stopIfSuspended(Exchange exchange) {
    if (suspension != null) {
      exchange.setRouteStop(true);
    }
    return suspension != null;
  }

  /** How the attempt ended, given what the route left. */
  synchronized Report end(Exchange exchange, Verdicts verdicts) {
    over = true;
    Throwable failure = exchange.getException();
    Outcome outcome;
    if (suspension != null) {
      outcome = suspension;
    } else if (failure != null || exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
      outcome = verdicts.on(exchange, claim, memo);
    } else {
      Payload result =
          handOffs.isEmpty() ? Payloads.result(exchange, verdicts.secrets()) : Payload.json("{}");
      outcome = new Outcome.Done(List.copyOf(handOffs), result);
    }
    return new Report(
        outcome,
        startedAt,
        calls.isEmpty() ? Report.NO_CALLS : Json.text(calls),
        outcome instanceof Outcome.Done ? null : memo.stored());
  }
}
