package waybill.connect.mailbox;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * How far one mailbox route has read.
 *
 * @param startedAt the route's first start; mail received since is taken, read or not
 * @param server the host and UIDVALIDITY that the UIDs belong to
 * @param since the {@code since} setting that this pass was made with
 * @param backlogBelow lower UIDs were in the folder before this pass began
 * @param passAt when this pass began
 * @param firstPass whether the backlog from the route's first start is still being read
 * @param unreadable UIDs that the server would not give, to ask for again
 */
record FolderCursor(
    String name,
    Instant startedAt,
    String server,
    String since,
    long lastUid,
    long backlogBelow,
    Instant passAt,
    boolean firstPass,
    List<Long> unreadable) {

  /** Reads the cursor, making it at the first start. */
  static FolderCursor open(Sql sql, String name, Instant now) {
    if (!sql.exists("select 1 from mailbox_cursor where name = ?", name)) {
      sql.update(
          "insert into mailbox_cursor (name, started_at, server, since, last_uid, backlog_below, first_pass, unreadable)"
              + " values (?, ?, '', '', 0, 0, true, '')",
          name,
          now);
    }
    return find(sql, name).orElseThrow();
  }

  static Optional<FolderCursor> find(Sql sql, String name) {
    return sql.first("select * from mailbox_cursor where name = ?", FolderCursor::from, name);
  }

  /** Whether the route will not ask for that message again. */
  boolean hasDealtWith(long uid) {
    return uid <= lastUid && !unreadable.contains(uid);
  }

  /** Begins a new pass over the whole folder. */
  FolderCursor restart(String newServer, String newSince, long uidNext, Instant now) {
    return new FolderCursor(
        name, startedAt, newServer, newSince, 0, uidNext, now, firstPass, List.of());
  }

  FolderCursor advance(long uid, List<Long> stillUnreadable) {
    long last = Math.max(uid, lastUid);
    boolean backlogLeft =
        last + 1 < backlogBelow || stillUnreadable.stream().anyMatch(each -> each < backlogBelow);
    return new FolderCursor(
        name,
        startedAt,
        server,
        since,
        last,
        backlogBelow,
        passAt,
        firstPass && backlogLeft,
        stillUnreadable);
  }

  /**
   * Ends the first pass. The last UID does not move, because the server may have given the next UID
   * to a mail that it does not show yet.
   */
  FolderCursor afterFirstPass() {
    return new FolderCursor(
        name, startedAt, server, since, lastUid, backlogBelow, passAt, false, unreadable);
  }

  void save(Sql sql) {
    sql.update(
        "update mailbox_cursor set server = ?, since = ?, last_uid = ?, backlog_below = ?, pass_at = ?,"
            + " first_pass = ?, unreadable = ? where name = ?",
        server,
        since,
        lastUid,
        backlogBelow,
        passAt,
        firstPass,
        unreadable.stream().map(String::valueOf).collect(joining(",")),
        name);
  }

  boolean leftOut(Sql sql, String fingerprint) {
    return sql.exists(
        "select 1 from left_out where cursor_name = ? and fingerprint = ?", name, fingerprint);
  }

  boolean anyLeftOut(Sql sql) {
    return sql.exists("select 1 from left_out where cursor_name = ? limit 1", name);
  }

  void leaveOut(Sql sql, String fingerprint) {
    if (!leftOut(sql, fingerprint)) {
      sql.update("insert into left_out values (?, ?)", name, fingerprint);
    }
  }

  private static FolderCursor from(Row row) {
    return new FolderCursor(
        row.text("name"),
        row.time("started_at"),
        row.text("server"),
        row.text("since"),
        row.number("last_uid"),
        row.number("backlog_below"),
        requireNonNullElse(row.timeOrNull("pass_at"), Instant.EPOCH),
        row.flag("first_pass"),
        Stream.of(row.text("unreadable").split(","))
            .filter(uid -> !uid.isEmpty())
            .map(Long::valueOf)
            .toList());
  }
}
