package waybill.durable.db;

import java.time.Duration;
import java.time.Instant;
import java.util.UUID;

/**
 * One node's right to do something alone, timed by the database's clock. The embedded database has
 * one node, which always has that right.
 */
public final class NamedLease {
  private final String holder = UUID.randomUUID().toString();
  private final Database db;
  private final String name;
  private final Duration length;

  public NamedLease(Database db, String name, Duration length) {
    this.db = db;
    this.name = name;
    this.length = length;
  }

  /** Takes or renews the lease. False if another node's has not run out. */
  public boolean take(Sql sql) {
    return !db.shared()
        || sql.update(
                "insert into lease values (?, ?, "
                    + Sql.SECONDS_FROM_NOW
                    + ") on conflict (name) do update"
                    + " set holder = excluded.holder, held_until = excluded.held_until"
                    + " where lease.holder = excluded.holder or lease.held_until <= current_timestamp",
                name,
                holder,
                length.toSeconds())
            > 0;
  }

  /** Lets another node take the lease at once. */
  public void release(Sql sql) {
    sql.update(
        "update lease set held_until = ? where name = ? and holder = ?",
        Instant.EPOCH,
        name,
        holder);
  }

  /** Whether this node has the lease, or had it last. */
  public boolean isOurs(Sql sql) {
    return isOurs(sql, "");
  }

  /** Like {@link #isOurs}, and keeps other nodes from taking the lease until the commit. */
  public boolean lock(Sql sql) {
    return isOurs(sql, " for update");
  }

  private boolean isOurs(Sql sql, String locking) {
    return !db.shared()
        || sql.exists("select 1 from lease where name = ? and holder = ?" + locking, name, holder);
  }

  /** After the clock was set back, pulls in the lease's end, which lies too late. */
  public void trim(Sql sql) {
    sql.update(
        "update lease set held_until = least(held_until, "
            + Sql.SECONDS_FROM_NOW
            + ") where name = ?",
        length.toSeconds(),
        name);
  }
}
