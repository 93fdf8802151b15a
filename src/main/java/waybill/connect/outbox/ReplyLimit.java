package waybill.connect.outbox;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import waybill.base.Digest;
import waybill.durable.db.Sql;

/**
 * Ends a mail loop with an auto-responder that does not mark its mail as automatic. In such a loop,
 * each mail comes after the reply to the one before, and it ends as soon as one reply is left out.
 */
final class ReplyLimit {
  private static final Duration WINDOW = Duration.ofDays(1);
  private static final int MOST_ALIKE = 10;
  private static final int MOST_FOLLOW_UPS = 5;

  private static final int MOST_IN_A_ROW = 50;

  /** For a program that answers each reply with several mails. */
  private static final int MOST_A_DAY = 1000;

  private ReplyLimit() {}

  /**
   * Counts the step's reply, only once however often the step is tried. Returns false if the
   * recipient has had too many replies.
   */
  static boolean admits(
      Sql sql, long step, OutgoingMail letter, boolean followUp, Instant receivedAt, Instant now) {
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
    String all = " from sent_reply where recipient = ?";
    // A mail's time has whole seconds.
    boolean afterLast =
        !sql.exists(
            "select 1" + all + " and sent_at >= ? limit 1", recipient, receivedAt.plusSeconds(1));
    int inARow =
        afterLast ? sql.count("select coalesce(max(in_a_row), 0) + 1 as n" + all, recipient) : 0;
    sql.update(
        "update sent_reply set in_a_row = null where recipient = ? and in_a_row is not null",
        recipient);
    if (inARow > MOST_IN_A_ROW
        || sql.count("select count(*) as n" + all, recipient) >= MOST_A_DAY) {
      return false;
    }
    sql.update(
        "insert into sent_reply values (?, ?, ?, ?, ?, ?)",
        reply,
        recipient,
        content,
        followUp,
        now,
        inARow);
    return true;
  }
}
