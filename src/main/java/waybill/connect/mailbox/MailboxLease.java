package waybill.connect.mailbox;

import java.time.Duration;
import java.time.Instant;
import waybill.base.ClockWatch;
import waybill.durable.db.Database;
import waybill.durable.db.NamedLease;
import waybill.durable.db.Sql;
import waybill.durable.queue.Store;

/** One node's right to read a folder, and the last good poll of any node. */
final class MailboxLease {
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final long RENEW_NANOS = LEASE.toNanos() / 5;

  /**
   * How the reading of the folder stands.
   *
   * @param ours this node has the lease, or had it last
   * @param polledAt any node's last good poll
   */
  record Reading(boolean ours, Instant polledAt) {}

  private final Database db;
  private final String cursor;
  private final NamedLease lease;
  private volatile boolean held;
  private volatile Reading lastRead = new Reading(true, Instant.EPOCH);
  private long renewedAt = System.nanoTime();

  MailboxLease(Store store, String cursor) {
    this.db = store.db();
    this.cursor = cursor;
    this.lease = new NamedLease(db, "mailbox " + cursor, LEASE);
  }

  /** Takes the lease if it is free. */
  synchronized boolean take(Instant polledAt) {
    held = !db.shared() || db.write(sql -> lease.take(sql) && notePoll(sql, polledAt));
    renewedAt = System.nanoTime();
    return held;
  }

  /** Keeps the lease, if this node has it, and tells the others when it last polled. */
  synchronized void renew(Instant polledAt) {
    if (held && System.nanoTime() - renewedAt > RENEW_NANOS) {
      take(polledAt);
    }
  }

  /** Gives up the lease, because another node may reach a server that this one cannot. */
  synchronized void pass(Instant polledAt) {
    if (held && db.shared()) {
      held = false;
      var unused =
          db.submit(
              sql -> {
                lease.release(sql);
                return notePoll(sql, polledAt);
              });
    }
  }

  private boolean notePoll(Sql sql, Instant polledAt) {
    return sql.update(
            "update mailbox_cursor set polled_at = greatest(polled_at, ?) where name = ?",
            polledAt,
            cursor)
        > 0;
  }

  /**
   * After the clock was set back, pulls in the lease's end and the last poll, which lie too late.
   */
  void follow(ClockWatch.SetBack change) {
    db.change(
        sql -> {
          lease.trim(sql);
          sql.update(
              "update mailbox_cursor set polled_at = ? where name = ? and polled_at > ?",
              change.to(),
              cursor,
              change.to());
        });
  }

  boolean isHeld() {
    return held;
  }

  /** Throws if another node has taken the lease, so that a node which stalled commits nothing. */
  void require(Sql sql) {
    if (!lease.lock(sql)) {
      throw new IllegalStateException("another node has taken over the mailbox");
    }
  }

  Reading read() {
    if (db.shared()) {
      lastRead =
          db.read(
              sql ->
                  new Reading(
                      lease.isOurs(sql),
                      sql.first(
                              "select polled_at from mailbox_cursor where name = ? and polled_at is not null",
                              row -> row.time("polled_at"),
                              cursor)
                          .orElse(Instant.EPOCH)));
    }
    return lastRead;
  }

  Reading lastRead() {
    return lastRead;
  }
}
