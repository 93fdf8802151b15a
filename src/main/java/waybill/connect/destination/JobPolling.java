package waybill.connect.destination;

import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.Exchange;
import waybill.connect.account.AddressParser;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.JournaledCall;
import waybill.durable.pacing.CallHealth;
import waybill.durable.queue.AttemptOutcome;

/**
 * Follows one call's 202 to its result. The job is in the step's journal, so it outlives a crash.
 */
record JobPolling(
    Destination destination,
    CallOptions options,
    ServiceClient client,
    Clock clock,
    Attempt attempt,
    JournaledCall entry) {
  private static final Duration MOMENT = Duration.ofMillis(250);

  /** Notes the job that the 202 names, and waits for its first poll. False if it names none. */
  boolean begin(Exchange exchange, Request request, Reply accepted) {
    Instant now = clock.instant();
    Optional<RemoteJob> job =
        RemoteJob.namedBy(accepted, request.url(), now, now.plus(destination.jobDeadline()));
    job.ifPresent(named -> await(exchange, named, named.nextPoll(accepted, now)));
    return job.isPresent();
  }

  /** Polls once. Returns the job's result, or nothing if the attempt now waits. */
  Optional<Reply> poll(Exchange exchange, RemoteJob job, Request submitted)
      throws InterruptedException {
    CallTransport.Delivery call = call(job, submitted);
    Optional<Reply> answer;
    try {
      answer = client.call(exchange, attempt, call);
    } catch (TryAgain e) {
      requireInTime(job);
      throw e;
    }
    if (answer.isEmpty()) {
      return answer;
    }
    Reply reply = answer.get();
    int status = reply.status();
    Instant now = clock.instant();
    if (status == 202 || status == 303 || (status == 404 && job.isYoung(now))) {
      goOn(
          exchange,
          job.movedBy(reply),
          status == 303 ? now.plus(MOMENT) : job.nextPoll(reply, now));
      return Optional.empty();
    }
    if (status == 200 || options.succeeds(status)) {
      RemoteJob.Progress progress = job.progress(reply);
      if (progress == RemoteJob.Progress.RUNNING) {
        goOn(exchange, job, job.nextPoll(reply, now));
        return Optional.empty();
      } else if (progress == RemoteJob.Progress.SUCCEEDED && job.result() != null) {
        await(exchange, job.at(job.result(), RemoteJob.Source.RESULT), now.plus(MOMENT));
        return Optional.empty();
      } else if (progress == RemoteJob.Progress.SUCCEEDED && !options.isRefusal(reply)) {
        return answer;
      }
    } else if (status < 400 || CallHealth.of(status) != CallHealth.ALIVE) {
      requireInTime(job);
      throw client.failure(attempt, reply, call);
    }
    entry.dropJob(); // a retry by a person submits it anew
    String cause = "the job failed: " + client.describe(attempt, reply, call);
    throw options.fail().cover(status) ? new GiveUp(cause) : new Hold(cause);
  }

  private CallTransport.Delivery call(RemoteJob job, Request submitted) {
    URI location = job.location();
    Map<String, String> headers = new HashMap<>();
    Credentials credentials = Credentials.Fixed.NONE;
    if (destination.owns(location)) {
      credentials = destination.credentials();
      headers.putAll(submitted.headers());
      headers.keySet().removeIf(name -> name.matches("(?i)content-.*|idempotency-key"));
    } else if (!destination.pollOrigins().contains(AddressParser.origin(location))) {
      throw new Hold(
          "%s accepted the job, but its Location is on another origin, %s. Add that to waybill.%s.poll-origins to follow it."
              .formatted(destination.name(), AddressParser.origin(location), destination.name()));
    }
    return new CallTransport.Delivery(
        Request.get(location, headers),
        credentials,
        destination.dialect(),
        location.toString(),
        options.errorHeader(),
        null,
        destination.owns(location) ? destination.login() : null,
        false);
  }

  /** Holds the step if the job is overdue. After a person's retry, the job gets a new deadline. */
  private void requireInTime(RemoteJob job) {
    if (clock.instant().isAfter(job.deadline())) {
      remember(job.dueAt(Instant.MAX));
      throw new Hold(
          "%s has not finished the job within waybill.%s.job-deadline"
              .formatted(destination.name(), destination.name()));
    }
  }

  private void goOn(Exchange exchange, RemoteJob job, Instant nextPoll) {
    requireInTime(job);
    await(exchange, job, nextPoll);
  }

  private void await(Exchange exchange, RemoteJob job, Instant nextPoll) {
    boolean renewed = job.deadline().equals(Instant.MAX);
    remember(renewed ? job.dueAt(clock.instant().plus(destination.jobDeadline())) : job);
    attempt.suspend(exchange, AttemptOutcome.Wait.until(nextPoll));
  }

  private void remember(RemoteJob job) {
    entry.keepJob(job.toJson());
  }
}
