package waybill.operate.api;

import jakarta.ws.rs.core.HttpHeaders;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.durable.db.Sql;
import waybill.durable.queue.KnownRun;

/**
 * A caller's Idempotency-Key with the digest of its body. It is stored in {@code request_key} only
 * if the flow gave the run another key.
 */
record RequestKey(String name, String digest) {
  private static final Pattern QUOTED = Pattern.compile("^\"(.*)\"$");
  private static final Pattern VALID = Pattern.compile("[ -~]{1,255}");

  /** The request's Idempotency-Key. */
  static Optional<String> in(HttpHeaders headers) {
    Optional<String> key =
        Optional.ofNullable(headers.getHeaderString("Idempotency-Key"))
            .map(given -> QUOTED.matcher(given.strip()).replaceFirst("$1"));
    if (key.isPresent() && !VALID.matcher(key.get()).matches()) {
      throw new HttpProblem(400, "An Idempotency-Key has 1 to 255 printable ASCII characters.");
    }
    return key;
  }

  static HttpProblem reused() {
    return new HttpProblem(422, "This Idempotency-Key was used before with another body.");
  }

  boolean wasUsedOtherwise(Sql sql) {
    return sql.exists("select 1 from request_key where name = ? and digest <> ?", name, digest);
  }

  /** Stores the key, and makes this caller the run's caller if the run has none yet. */
  void remember(Sql sql, KnownRun run, @Nullable String caller) {
    sql.later(
        "insert into request_key select ?, ? where not exists (select 1 from request_key where name = ?)",
        name,
        digest,
        name);
    if (run.origin().caller() == null) {
      sql.later("update run set caller = ? where id = ? and caller is null", caller, run.id());
    }
  }
}
