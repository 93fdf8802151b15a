package waybill.connect.mailbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.db.Pieces;
import waybill.durable.db.Sql;

/**
 * What Graph has listed of one folder. It numbers the mails as they are first listed, for all
 * routes and nodes, however often and in whatever order they come.
 */
record GraphListing(String folder) {
  /** A route reads a listing within moments. Subjects are not kept for longer than needed. */
  private static final Duration KEPT = Duration.ofDays(1);

  /**
   * A listed mail.
   *
   * @param listing its subject, time and flags, unless they were missing or are no longer kept
   */
  record Mail(long uid, String id, Instant listedAt, boolean removed, @Nullable String listing) {}

  /** The link to the next changes, or empty before the first listing. */
  String link(Sql sql) {
    return sql.first(
            "select link from graph_folder where folder = ?", row -> row.text("link"), folder)
        .orElse("");
  }

  /**
   * Stores a page of changes with the link that follows it, unless another route has stored that
   * page first.
   */
  void add(Sql sql, String from, JsonNode changes, String next, Instant now) {
    sql.lock("graph folders");
    if (!link(sql).equals(from)) {
      return;
    }
    for (JsonNode change : changes) {
      String id = change.path("id").asText();
      if (change.has("@removed")) {
        sql.later(
            "update graph_mail set removed = true, listed_at = ? where mail_id = ? and folder = ?",
            now,
            id,
            folder);
      } else {
        // A mail that has come back may have been passed over while it was away.
        sql.later(
            "delete from graph_mail where mail_id = ? and folder = ? and removed", id, folder);
        sql.later(
            "insert into graph_mail (folder, mail_id, listed_at, removed, listing) select ?, ?, ?, false, ? where not exists (select 1 from graph_mail where mail_id = ? and folder = ?)",
            folder,
            id,
            now,
            change.has("receivedDateTime") && change.has("subject")
                ? Json.text(((ObjectNode) change.deepCopy()).retain(GraphConnection.FIELDS))
                : null,
            id,
            folder);
      }
    }
    sql.later("delete from graph_folder where folder = ?", folder);
    sql.later("insert into graph_folder values (?, ?)", folder, next);
  }

  List<Long> uidsAfter(Sql sql, long last) {
    return sql.list(
        "select id from graph_mail where folder = ? and id > ? order by folder, id",
        row -> row.number("id"),
        folder,
        last);
  }

  List<Mail> mails(Sql sql, List<Long> uids) {
    return sql.list(
        "select * from graph_mail where id = any(?) order by id + 0",
        row ->
            new Mail(
                row.number("id"),
                row.text("mail_id"),
                row.time("listed_at"),
                row.flag("removed"),
                row.textOrNull("listing")),
        Sql.ids(uids.stream()));
  }

  /** Forgets the old listings, and the mails that were removed long ago. */
  void tidy(Database db, Instant now) {
    String old = "select id, 0 as size from graph_mail where folder = ? and listed_at < ? and ";
    new Pieces(db)
        .run(
            "delete from graph_mail where removed and id = any(?)",
            old + "removed",
            folder,
            now.minus(KEPT));
    new Pieces(db)
        .run(
            "update graph_mail set listing = null where id = any(?)",
            old + "listing is not null",
            folder,
            now.minus(KEPT));
  }
}
