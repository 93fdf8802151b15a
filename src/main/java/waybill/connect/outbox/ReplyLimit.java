package waybill.connect.outbox;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import waybill.base.Digest;
import waybill.durable.db.Sql;

/**
 * Ends a mail loop with an auto-responder that does not mark its mail as automatic. Such a loop
 * either repeats one text or answers replies, and it ends as soon as one reply is left out.
 */
final class ReplyLimit {
  private static final Duration WINDOW = Duration.ofDays(1);
  private static final int MOST_ALIKE = 10;
  private static final int MOST_FOLLOW_UPS = 5;

  private ReplyLimit() {}

  /**
   * Counts the step's reply, only once however often the step is tried. Returns false if the
   * recipient has had too many replies.
   */
  static boolean admits(Sql sql, long step, OutgoingMail letter, boolean followUp, Instant now) {
    String recipient = Digest.of(letter.to().toLowerCase(Locale.ROOT));
    String content = Digest.of(letter.text());
    String reply = Digest.of(String.valueOf(step), letter.name(), recipient);
    sql.update("delete from sent_reply where sent_at < ?", now.minus(WINDOW));
    if (sql.exists("select 1 from sent_reply where reply = ?", reply)) {
      return true;
    }
    String count = "select count(*) as n from sent_reply where recipient = ? and ";
    if (sql.count(count + "content = ?", recipient, content) >= MOST_ALIKE
        || (followUp && sql.count(count + "follow_up = true", recipient) >= MOST_FOLLOW_UPS)) {
      return false;
    }
    sql.update(
        "insert into sent_reply values (?, ?, ?, ?, ?)", reply, recipient, content, followUp, now);
    return true;
  }
}
