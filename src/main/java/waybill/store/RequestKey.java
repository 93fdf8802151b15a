package waybill.store;

import org.jspecify.annotations.Nullable;

/** A caller's Idempotency-Key, remembered apart from the run when a flow chose that run's key. */
public record RequestKey(String name, String digest) {
  public boolean wasUsedOtherwise(Sql sql) {
    return sql.exists("select 1 from request_key where name = ? and digest <> ?", name, digest);
  }

  /** Notes the key, and makes the run the caller's if it is nobody's. */
  public void remember(Sql sql, long runId, @Nullable String caller) {
    if (!sql.exists("select 1 from request_key where name = ?", name)) {
      sql.update("insert into request_key values (?, ?)", name, digest);
    }
    sql.update("update run set caller = ? where id = ? and caller is null", caller, runId);
  }
}
