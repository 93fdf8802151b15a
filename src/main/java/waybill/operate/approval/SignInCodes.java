package waybill.operate.approval;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import waybill.base.RandomTokens;
import waybill.durable.db.Sql;

/** The mailed six-digit codes by which a visitor proves to be a question's approver. */
record SignInCodes(Clock clock) {
  /** The flow that mails a code. */
  static final String FLOW = "approval-code";

  private static final Duration LIFE = Duration.ofMinutes(10);
  private static final int MOST_TRIES = 5;
  private static final int MOST_A_DAY = 5;

  /**
   * Replaces the question's code. Returns false if the question is closed, or has had its most
   * codes for one day.
   */
  boolean renew(Sql sql, long askId) {
    Instant now = clock.instant();
    sql.update(
        "update ask set codes = 0, codes_since = ? where id = ? and (codes_since is null or codes_since <= ?)",
        now,
        askId,
        now.minus(Duration.ofDays(1)));
    return sql.update(
            "update ask set code = ?, code_until = ?, code_tries = 0, codes = codes + 1 where id = ? and state = 'open' and codes < ?",
            RandomTokens.sixDigits(),
            now.plus(LIFE),
            askId,
            MOST_A_DAY)
        > 0;
  }

  /** The question's code, unless it has expired, been used, or been tried too often. */
  Optional<String> current(Sql sql, long askId) {
    return sql.first(
        "select code from ask where id = ? and code is not null and code_until > ? and code_tries < ?",
        row -> row.text("code"),
        askId,
        clock.instant(),
        MOST_TRIES);
  }

  /** A text that changes with each new code, and does not reveal the code. */
  String version(Sql sql, long askId) {
    return sql.first(
            "select code_until from ask where id = ?",
            row -> String.valueOf(row.timeOrNull("code_until")),
            askId)
        .orElseThrow();
  }

  void lock(Sql sql, long askId) {
    sql.exists(sql.locking("select 1 from ask where id = ?"), askId);
  }

  /**
   * Returns whether the typed code is right. A wrong code uses up one try, and the right code all
   * of them. If the question has been handed over since it was read, this changes nothing and
   * fails.
   */
  boolean redeem(Sql sql, ApprovalRequest ask, String typed) {
    lock(sql, ask.id());
    boolean right =
        current(sql, ask.id()).filter(code -> RandomTokens.same(code, typed)).isPresent();
    return sql.update(
                "update ask set code_tries = code_tries + ? where token = ?",
                right ? MOST_TRIES : 1,
                ask.token())
            > 0
        && right;
  }
}
