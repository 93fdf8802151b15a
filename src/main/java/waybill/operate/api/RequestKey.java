package waybill.operate.api;

import jakarta.ws.rs.core.HttpHeaders;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.durable.db.Sql;

/**
 * A caller's Idempotency-Key with the digest of its body. It is stored in {@code request_key} only
 * if the flow gave the run another key.
 */
record RequestKey(String name, String digest) {
  /** The request's Idempotency-Key. */
  static Optional<String> in(HttpHeaders headers) {
    Optional<String> key =
        Optional.ofNullable(headers.getHeaderString("Idempotency-Key"))
            .map(given -> given.strip().replaceFirst("^\"(.*)\"$", "$1"));
    if (key.isPresent() && !key.get().matches("[ -~]{1,255}")) {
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
  void remember(Sql sql, long runId, @Nullable String caller) {
    if (!sql.exists("select 1 from request_key where name = ?", name)) {
      sql.update("insert into request_key values (?, ?)", name, digest);
    }
    sql.update("update run set caller = ? where id = ? and caller is null", caller, runId);
  }
}
