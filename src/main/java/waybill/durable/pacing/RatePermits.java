package waybill.durable.pacing;

import java.time.Instant;
import java.util.Optional;
import waybill.durable.db.Sql;

/** The calls that still count against one gate's rate limit: a sliding window made of rows. */
record RatePermits(String gate) {
  int inUse(Sql sql, Instant now) {
    return sql.count("select count(*) as n from permit where gate = ? and free_at > ?", gate, now);
  }

  Optional<Instant> nextFree(Sql sql, Instant now) {
    return sql.first(
        "select free_at from permit where gate = ? and free_at > ? order by gate, free_at limit 1",
        row -> row.time("free_at"),
        gate,
        now);
  }

  /** Takes a permit until the given time, if fewer than the limit are in use. */
  Optional<Long> take(Sql sql, int limit, Instant now, Instant freeAt) {
    GateState.lock(sql, gate);
    sql.update("delete from permit where gate = ? and free_at <= ?", gate, now);
    return inUse(sql, now) < limit
        ? Optional.of(sql.insert("insert into permit (gate, free_at) values (?, ?)", gate, freeAt))
        : Optional.empty();
  }

  /** Sets when the permit of a call that has ended is free. */
  void settle(Sql sql, long permit, Instant freeAt) {
    if (sql.update("update permit set free_at = ? where id = ?", freeAt, permit) == 0) {
      sql.update("insert into permit (gate, free_at) values (?, ?)", gate, freeAt);
    }
  }

  /** Frees by that time the permits of calls that a stopped process never settled. */
  void settleAll(Sql sql, Instant freeAt) {
    sql.update(
        "update permit set free_at = ? where gate = ? and free_at > ?", freeAt, gate, freeAt);
  }
}
