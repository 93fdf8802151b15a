package waybill.durable.dispatch;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import org.jspecify.annotations.Nullable;

/**
 * Ticks by a cron expression in a time zone. {@link Crontab} sees only the wall clock, so that what
 * happens when the clocks change is decided here.
 */
public final class CronSchedule implements Schedule {
  private final ZoneId zone;
  private final Crontab times;

  public CronSchedule(String text, @Nullable String zoneName) {
    try {
      zone = zoneName == null ? ZoneId.systemDefault() : ZoneId.of(zoneName.strip());
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "zone must be a time zone such as Europe/Berlin or UTC, not '" + zoneName + "'", e);
    }
    try {
      times = new Crontab(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "cron must be a word such as @daily, or a minute, hour, day, month and weekday, such as 0 6 * * MON-FRI, not '"
              + text
              + "' ("
              + e.getMessage()
              + ")",
          e);
    }
    if (times.after(LocalDateTime.ofInstant(Instant.EPOCH, zone)).isEmpty()) {
      throw new IllegalArgumentException("the day of the cron '" + text + "' never comes");
    }
  }

  @Override
  public Instant first(Instant now) {
    return next(now, now);
  }

  @Override
  public Instant next(Instant tick, Instant now) {
    return times.hasEveryHour() ? inEveryHour(now) : atTimeOfDay(now);
  }

  /**
   * Gives the next tick of a schedule for certain hours. A time that daylight saving skips ticks at
   * the moment of the change, and a time that occurs twice ticks only the first time.
   */
  private Instant atTimeOfDay(Instant now) {
    LocalDateTime wall = LocalDateTime.ofInstant(now, zone);
    Instant tick;
    do {
      wall = after(wall);
      ZoneOffsetTransition change = zone.getRules().getTransition(wall);
      tick = change != null && change.isGap() ? change.getInstant() : wall.atZone(zone).toInstant();
    } while (!tick.isAfter(now));
    return tick;
  }

  /** Gives the next tick of a schedule for every hour, which also ticks in an hour that repeats. */
  private Instant inEveryHour(Instant now) {
    ZoneOffset offset = zone.getRules().getOffset(now);
    Instant tick = after(LocalDateTime.ofInstant(now, offset)).toInstant(offset);
    for (ZoneOffsetTransition change = zone.getRules().nextTransition(now);
        change != null && !tick.isBefore(change.getInstant());
        change = zone.getRules().nextTransition(change.getInstant())) {
      tick = after(change.getDateTimeAfter().minusSeconds(1)).toInstant(change.getOffsetAfter());
    }
    return tick;
  }

  private LocalDateTime after(LocalDateTime wall) {
    return times.after(wall).orElseThrow();
  }

  @Override
  public String toString() {
    return times + " in " + zone;
  }
}
