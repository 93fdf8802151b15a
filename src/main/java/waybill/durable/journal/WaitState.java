package waybill.durable.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/** What the journal knows of a wait. It ends once, so of a signal and a timeout only one wins. */
public sealed interface WaitState {
  /** The wait goes on until that time, or without limit. */
  record Open(@Nullable Instant until) implements WaitState {
    boolean isUpAt(Instant now) {
      return until != null && !now.isBefore(until);
    }
  }

  /** The signal with that id has ended the wait. */
  record Signalled(long signalId) implements WaitState {}

  /** The time was up. The remark is what {@link JournaledWaits.Terms#timeIsUp} gave. */
  record TimedOut(String remark) implements WaitState {}

  /**
   * Reads a wait's stored answer, which is empty for a new one. A wait keeps its deadline, unless
   * an edit of the route has taken its time limit away.
   */
  static WaitState of(JsonNode stored, @Nullable Duration patience, Instant now) {
    if (stored.has("signal")) {
      return new Signalled(stored.path("signal").asLong());
    } else if (patience == null) {
      return new Open(null);
    } else if (stored.has("timedOut")) {
      return new TimedOut(stored.path("timedOut").asText());
    } else if (stored.has("until")) {
      return new Open(Instant.EPOCH.plus(stored.path("until").asLong(), ChronoUnit.MICROS));
    }
    // Up to schema 13, a wait for a decision stored its start and not its deadline.
    return new Open(Instant.parse(stored.path("since").asText(now.toString())).plus(patience));
  }

  /** The answer to store. A deadline is in microseconds, which SQL can write on both databases. */
  default JsonNode json() {
    ObjectNode json = Json.object();
    if (this instanceof Signalled ended) {
      json.put("signal", ended.signalId());
    } else if (this instanceof TimedOut ended) {
      json.put("timedOut", ended.remark());
    } else if (this instanceof Open open && open.until() != null) {
      Instant until = open.until();
      json.put("until", until.getEpochSecond() * 1_000_000 + until.getNano() / 1000);
    }
    return json;
  }
}
