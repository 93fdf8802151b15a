package waybill.durable.journal;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.FailurePolicy;
import waybill.durable.dispatch.RunEvents;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.Payload;

/**
 * Works out the outcome of an attempt, and adds the writes that go with it.
 *
 * @param kept whether the route has called run:keep
 */
record AttemptEnd(Attempt attempt, Dispatcher dispatcher, HandedOn next, boolean kept) {
  AttemptOutcome of(
      Exchange exchange, @Nullable Throwable haltedBy, AttemptOutcome.@Nullable Wait suspension) {
    Claim claim = attempt.claim();
    Throwable failure = haltedBy == null ? FailurePolicy.failureOf(exchange) : haltedBy;
    if (haltedBy instanceof AttemptLimits.CalledOff) {
      return atOnce();
    }
    if (haltedBy == null
        && exchange.getException(RejectedExecutionException.class) != null
        && exchange.getContext().isStopping()) {
      attempt.journal().lookAgain();
      return atOnce();
    }
    if (suspension != null
        && haltedBy == null
        && (failure == null || FailurePolicy.weight(failure) == 0)) {
      // The wait wins, so that the waiting branches finish first. The journal throws the failure
      // again once no branch waits.
      return failure == null
          ? suspension
          : new AttemptOutcome.Wait(
              suspension.until(),
              suspension.signal(),
              dispatcher.failures().cause(failure, claim, attempt.redaction()),
              false);
    }
    failure = failure == null ? whyNotDone(exchange) : failure;
    if (failure == null) {
      return done(exchange);
    }
    AttemptOutcome outcome =
        dispatcher
            .scheduler()
            .explain(
                dispatcher
                    .failures()
                    .on(
                        failure,
                        claim,
                        attempt.redaction(),
                        attempt.journal().blamed().endWith(failure)),
                claim.flow());
    if (outcome instanceof AttemptOutcome.Held held) {
      start(
          new RunEvents(dispatcher)
              .of(
                  claim.flow(),
                  claim.step(),
                  claim.origin(),
                  held.cause(),
                  () -> ExchangePayloads.storableVariables(exchange),
                  claim.runId()));
    }
    return outcome;
  }

  /**
   * The outcome in place of one that could not be made or stored.
   *
   * @param blank whether the step can start again without anyone noticing
   */
  AttemptOutcome unstored(Throwable failure, boolean blank) {
    Claim claim = attempt.claim();
    StepEntries.Overtaken overtaken =
        ObjectHelper.getException(StepEntries.Overtaken.class, failure);
    if (overtaken != null && blank) {
      attempt.journal().lookAgain();
      return atOnce();
    }
    RuntimeException verdict =
        overtaken != null
            ? new Hold(String.valueOf(overtaken.getMessage()))
            : new TryAgain(
                "the outcome of the step "
                    + claim.step()
                    + " could not be stored: "
                    + Causes.describe(failure),
                null,
                null);
    return dispatcher.failures().on(verdict, claim, attempt.redaction(), Optional.empty());
  }

  private AttemptOutcome atOnce() {
    return new AttemptOutcome.Wait(dispatcher.store().now(), null, null, false);
  }

  /** Why a route that has come to its end without a failure is not done after all. */
  private @Nullable Throwable whyNotDone(Exchange exchange) {
    Throwable failure = null;
    if (dispatcher.store().flows().has(attempt.claim().flow(), FlowTraits.Trait.MUST_SUCCEED)
        && Boolean.TRUE.equals(exchange.getExchangeExtension().getErrorHandlerHandled())) {
      // A failure that a global error handler has swallowed must not count as a success.
      failure = exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, Throwable.class);
    }
    if (failure == null) {
      failure =
          RoutePosition.of(exchange)
              .branch()
              .unsettled()
              .map(ExecutionBranch.FailedCall::failure)
              .orElse(null);
    }
    return failure == null ? whyNotHandOn() : failure;
  }

  private @Nullable Hold whyNotHandOn() {
    if (next.isEmpty()) {
      return null;
    } else if (next.hasTwoJoins()) {
      return new Hold(
          "a step has one join, and this one has come to two. Put the second into the step of the first.");
    } else if (kept) {
      return new Hold("run:keep ends the run, so the hand-offs before it would be lost");
    } else if (!attempt.journal().lostCallToEdit()) {
      return null;
    }
    attempt.withOutcome(attempt.journal().acceptEdit());
    return new Hold(
        "the route was edited while the step "
            + attempt.claim().step()
            + " was half done, and no longer has a call that the step had made. Retry if no later step makes that call again.");
  }

  private AttemptOutcome done(Exchange exchange) {
    boolean endsItsLine = next.steps.isEmpty();
    Payload body = endsItsLine ? ExchangePayloads.lastBody(exchange) : Payload.json("{}");
    Payload result = endsItsLine ? ExchangePayloads.result(body, attempt.redaction()) : body;
    List<NewRun> events =
        endsItsLine
            ? new RunEvents(dispatcher)
                .ofDone(attempt.claim(), result, () -> ExchangePayloads.storableVariables(exchange))
            : List.of();
    attempt.entries().commit();
    if (kept) {
      start(events);
      return new AttemptOutcome.Kept(result);
    }
    next.lines().forEach(attempt::tell);
    return next.done(attempt.claim(), events, result, body);
  }

  private void start(List<NewRun> runs) {
    attempt.withOutcome(sql -> dispatcher.store().starts().startAll(sql, runs));
  }
}
