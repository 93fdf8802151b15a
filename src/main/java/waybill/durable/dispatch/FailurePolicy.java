package waybill.durable.dispatch;

import static java.util.Objects.requireNonNullElse;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.util.ObjectHelper;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Backoff;
import waybill.base.Causes;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.FlowTraits;

/** Turns a route's failure into an outcome. Whatever is not understood is tried again. */
public record FailurePolicy(Clock clock, Backoff backoff, FlowTraits flows) {
  private static final Logger LOG = Logger.getLogger(FailurePolicy.class);

  /**
   * For this many attempts, a service's request to come back within ten minutes raises no problem.
   */
  private static final int QUIET_ATTEMPTS = 3;

  public static @Nullable Exception failureOf(Exchange exchange) {
    boolean rolledBack = exchange.isRollbackOnly() || exchange.isRollbackOnlyLast();
    return exchange.getException() == null && rolledBack
        ? new IllegalStateException("the route rolled back")
        : exchange.getException();
  }

  /**
   * Ranks a failure: 2 if it fails the run, 1 if it holds the step, and 0 if a retry may mend it.
   * When several branches of a step fail, the highest rank counts.
   */
  public static int weight(Throwable failure) {
    return ObjectHelper.getException(GiveUp.class, failure) != null
        ? 2
        : ObjectHelper.getException(Hold.class, failure) != null ? 1 : 0;
  }

  /** {@code deadEnd} is the call whose stored reply the route has failed on, if there is one. */
  public AttemptOutcome on(
      Throwable failure, Claim claim, SecretRedactor redaction, Optional<String> deadEnd) {
    Instant now = clock.instant();
    Instant later = now.plus(backoff.after(claim.attempt()));
    String cause = cause(failure, claim, redaction);
    TryAgain again = ObjectHelper.getException(TryAgain.class, failure);
    if (again != null) {
      Instant asked = again.at();
      boolean quiet =
          asked != null
              && claim.attempt() <= QUIET_ATTEMPTS
              && asked.isBefore(now.plus(Duration.ofMinutes(10)));
      return new AttemptOutcome.Retry(
          requireNonNullElse(asked, later), again.signal(), cause, quiet);
    }
    if (ObjectHelper.getException(Hold.class, failure) != null) {
      return new AttemptOutcome.Held(cause);
    }
    if (deadEnd.isPresent()
        && weight(failure) == 0
        && String.valueOf(claim.cause()).startsWith(cause)) {
      return new AttemptOutcome.Held(
          cause.replaceFirst("\\.$", "")
              + ". Every retry would get the same stored reply of "
              + deadEnd.get()
              + ". Mend the route, or have the call made anew with successWhen or repeatable=true.");
    }
    // An undo is retried until it works.
    boolean mayFail = !claim.undoing() && !flows.has(claim.flow(), FlowTraits.Trait.MUST_SUCCEED);
    return mayFail && weight(failure) > 0
        ? new AttemptOutcome.Failed(cause)
        : new AttemptOutcome.Retry(later, null, cause, false);
  }

  /** The failure in a person's words. It is logged unless the step's last attempt had the same. */
  public String cause(Throwable failure, Claim claim, SecretRedactor redaction) {
    String text =
        Stream.of(TryAgain.class, Hold.class, GiveUp.class)
            .<@Nullable Throwable>map(type -> ObjectHelper.getException(type, failure))
            .filter(Objects::nonNull)
            .findFirst()
            .map(own -> String.valueOf(own.getMessage()))
            .orElseGet(() -> "step " + claim.step() + " failed: " + Causes.describe(failure));
    String cause = Causes.line(redaction.inText(text));
    if (!cause.equals(claim.cause())) {
      LOG.warnf(
          "Run %d (%s), step %s: %s", claim.runId(), claim.origin().label(), claim.step(), cause);
    }
    return cause;
  }
}
