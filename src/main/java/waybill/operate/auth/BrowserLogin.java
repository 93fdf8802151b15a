package waybill.operate.auth;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import waybill.durable.db.Sql;

/**
 * A browser that has proved who is using it. Only a digest of its cookie is stored.
 *
 * @param proof how the person was identified, in words for the audit
 */
public record BrowserLogin(String name, String role, String proof) {
  public void save(Sql sql, String tokenDigest, Instant now, Duration life) {
    sql.update("delete from login where expires_at < ?", now);
    sql.update(
        "insert into login values (?, ?, ?, ?, ?)", tokenDigest, name, role, proof, now.plus(life));
  }

  public static Optional<BrowserLogin> find(Sql sql, String tokenDigest, Instant now) {
    return sql.first(
        "select * from login where token_digest = ? and expires_at > ?",
        row -> new BrowserLogin(row.text("name"), row.text("role"), row.text("proof")),
        tokenDigest,
        now);
  }

  public static void end(Sql sql, String tokenDigest) {
    sql.update("delete from login where token_digest = ?", tokenDigest);
  }
}
