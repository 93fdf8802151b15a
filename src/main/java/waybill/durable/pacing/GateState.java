package waybill.durable.pacing;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * Whether a destination may be called.
 *
 * @param downCause null while the destination is up
 * @param probeAt when a destination that is down gets its next call
 * @param probes how far the pause between probes has backed off
 */
record GateState(
    Instant pausedUntil,
    @Nullable String downCause,
    Instant probedAt,
    Instant probeAt,
    int probes) {
  static final GateState OPEN = new GateState(Instant.EPOCH, null, Instant.EPOCH, Instant.EPOCH, 0);

  static GateState read(Sql sql, String gate) {
    return sql.first("select * from gate where name = ?", GateState::from, gate).orElse(OPEN);
  }

  /** Reads the state and keeps other nodes from changing it, or its permits, until the commit. */
  static GateState lock(Sql sql, String gate) {
    return sql.first("select * from gate where name = ? for update", GateState::from, gate)
        .orElseGet(
            () -> {
              sql.update("insert into gate (name) values (?)", gate);
              return OPEN;
            });
  }

  void save(Sql sql, String gate) {
    sql.update(
        "update gate set paused_until = ?, down_cause = ?, probed_at = ?, probe_at = ?, probes = ?"
            + " where name = ?",
        pausedUntil,
        downCause,
        probedAt,
        probeAt,
        probes,
        gate);
  }

  GateState pausedAtLeastUntil(Instant until) {
    return until.isAfter(pausedUntil)
        ? new GateState(until, downCause, probedAt, probeAt, probes)
        : this;
  }

  GateState earlierBy(long seconds) {
    return new GateState(
        pausedUntil.minusSeconds(seconds),
        downCause,
        probedAt.minusSeconds(seconds),
        probeAt.minusSeconds(seconds),
        probes);
  }

  GateState up() {
    return OPEN.pausedAtLeastUntil(pausedUntil);
  }

  private static GateState from(Row row) {
    return new GateState(
        requireNonNullElse(row.timeOrNull("paused_until"), Instant.EPOCH),
        row.textOrNull("down_cause"),
        requireNonNullElse(row.timeOrNull("probed_at"), Instant.EPOCH),
        requireNonNullElse(row.timeOrNull("probe_at"), Instant.EPOCH),
        row.count("probes"));
  }
}
