package waybill.durable.db;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Notices that the embedded database's writer hangs, after which nothing could ever be stored. */
public final class WriterWatch {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** A longer gap between two rounds is a jump of the clock, or a pause of the whole process. */
  private static final Duration LONGEST_ROUND = Duration.ofSeconds(2);

  private final Database db;
  private final Runnable giveUp;
  private Optional<Long> seen = Optional.empty();
  private Instant seenAt = Instant.MIN;
  private Duration stuck = Duration.ZERO;

  public WriterWatch(Database db, Runnable giveUp) {
    this.db = db;
    this.giveUp = giveUp;
  }

  public Optional<Instant> tend(Instant now) {
    Optional<Long> since = db.writingSince();
    if (since.isEmpty() || !since.equals(seen)) {
      stuck = Duration.ZERO;
    } else if (now.isAfter(seenAt) && !now.isAfter(seenAt.plus(LONGEST_ROUND))) {
      stuck = stuck.plus(Duration.between(seenAt, now));
    }
    seen = since;
    seenAt = now;
    if (stuck.compareTo(PATIENCE) >= 0) {
      giveUp.run();
    }
    return Optional.empty();
  }
}
