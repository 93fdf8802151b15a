package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.Hold;

/**
 * Work that a service accepted with 202, and where to ask about it.
 *
 * @param result where the result is once a monitor says that the job has succeeded
 */
record RemoteJob(
    URI location, Source source, @Nullable URI result, Instant acceptedAt, Instant deadline) {
  /** What kind of resource the job's location is. */
  enum Source {
    /** A status monitor, which always answers 200 with the job's status in its body. */
    MONITOR,
    /** Either a monitor or the result; the 202 did not say which. */
    EITHER,
    /** The result itself. A status field in its body is not about the job. */
    RESULT
  }

  enum Progress {
    RUNNING,
    SUCCEEDED,
    FAILED
  }

  private static final String RUNNING =
      "notstarted|running|inprogress|pending|queued|accepted|processing|started|submitted|waiting|cancell?ing";
  private static final String FAILED = "failed|failure|error|cancell?ed|aborted|timedout";
  private static final String SUCCEEDED = "succeeded|success(ful)?|completed?|done|finished|ok|";

  /** For this long a 404 is polled again, because the server may not know a new job yet. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  /** The job that a 202 names, if it names one. */
  static Optional<RemoteJob> namedBy(Reply accepted, URI called, Instant now, Instant deadline) {
    Optional<URI> location = accepted.header("Location").map(text -> resolve(called, text));
    return monitor(accepted, called)
        .map(
            monitor ->
                new RemoteJob(
                    monitor,
                    Source.MONITOR,
                    location.filter(url -> !url.equals(monitor)).orElse(null),
                    now,
                    deadline))
        .or(
            () ->
                location
                    .or(
                        () ->
                            accepted
                                .header("Content-Location")
                                .map(text -> resolve(called, text))
                                .filter(url -> !url.equals(called)))
                    .map(url -> new RemoteJob(url, Source.EITHER, null, now, deadline)));
  }

  private static Optional<URI> monitor(Reply reply, URI called) {
    return reply
        .header("Operation-Location")
        .or(() -> reply.header("Azure-AsyncOperation"))
        .map(text -> resolve(called, text));
  }

  /** The job with its location updated, if a poll's reply names a new one. */
  RemoteJob movedBy(Reply reply) {
    if (source == Source.MONITOR && reply.status() != 303) {
      return at(monitor(reply, location).orElse(location), source);
    }
    return reply
        .header("Location")
        .map(text -> at(resolve(location, text), reply.status() == 303 ? Source.RESULT : source))
        .orElse(this);
  }

  RemoteJob at(URI other, Source kind) {
    return new RemoteJob(other, kind, kind == Source.RESULT ? null : result, acceptedAt, deadline);
  }

  RemoteJob dueAt(Instant other) {
    return new RemoteJob(location, source, result, acceptedAt, other);
  }

  private static URI resolve(URI base, String text) {
    return ReplyLinks.resolve(base, text)
        .orElseThrow(
            () ->
                new Hold("the job was accepted, but its Location is not a URL that can be polled"));
  }

  /**
   * Reads the job's progress from a successful poll. From a monitor, an unknown status word counts
   * as running.
   */
  Progress progress(Reply reply) {
    String status =
        reply
            .jsonText(List.of("/status"))
            .orElse("")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z]", "");
    if (source == Source.RESULT || status.matches(SUCCEEDED)) {
      return Progress.SUCCEEDED;
    } else if (status.matches(FAILED)) {
      return Progress.FAILED;
    }
    return source == Source.MONITOR || status.matches(RUNNING)
        ? Progress.RUNNING
        : Progress.SUCCEEDED;
  }

  boolean isYoung(Instant now) {
    return now.isBefore(acceptedAt.plus(GRACE));
  }

  /**
   * When to poll next. Without a Retry-After, the pause is a tenth of the job's age, but at least a
   * second and at most a minute.
   */
  Instant nextPoll(Reply reply, Instant now) {
    Duration byAge = Duration.between(acceptedAt, now).dividedBy(10);
    return now.plus(
        RetryAfter.of(reply, now)
            .orElse(
                Collections.min(
                    List.of(LONGEST_PAUSE, Collections.max(List.of(SHORTEST_PAUSE, byAge))))));
  }

  JsonNode toJson() {
    return Json.object()
        .put("location", location.toString())
        .put("source", source.name())
        .put("result", Objects.toString(result, null))
        .put("acceptedAt", acceptedAt.toString())
        .put("deadline", deadline.toString());
  }

  static RemoteJob fromJson(JsonNode json) {
    return new RemoteJob(
        URI.create(json.path("location").asText()),
        Source.valueOf(json.path("source").asText(Source.EITHER.name())),
        json.hasNonNull("result") ? URI.create(json.path("result").asText()) : null,
        Instant.parse(json.path("acceptedAt").asText()),
        Instant.parse(json.path("deadline").asText()));
  }
}
