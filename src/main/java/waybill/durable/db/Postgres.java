package waybill.durable.db;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.postgresql.PGConnection;
import waybill.base.settings.Settings;

/** A PostgreSQL server. Its commits are durable as they are. */
public record Postgres(String url, String username, String password) implements DatabaseEngine {
  /**
   * The server that the group's {@code url}, {@code username} and {@code password} name, if any.
   */
  public static Optional<Postgres> from(Settings group) {
    if (!group.anySet()) {
      return Optional.empty();
    }
    return Optional.of(
        new Postgres(
            group.required(
                "url",
                "a URL that starts with jdbc:postgresql:",
                url -> Settings.check(url.startsWith("jdbc:postgresql:"), url),
                ""),
            group.optional("username").orElse(""),
            group.optional("password").orElse("")));
  }

  /** Makes the driver pick the primary among several hosts, and soon pass over a silent host. */
  @Override
  public Map<String, String> driverSettings() {
    return Map.of(
        "targetServerType",
        "primary",
        "connectTimeout",
        "3",
        "loginTimeout",
        "15",
        "socketTimeout",
        "60",
        "hostRecheckSeconds",
        "2");
  }

  /**
   * Turns off server-side prepared statements behind a pooler such as PgBouncer. A pooler gives
   * each transaction another session, in which the statement is missing or is another client's. It
   * is recognised by reporting a process id that is not the server's.
   */
  @Override
  public Map<String, String> poolSettings(Connection first) throws SQLException {
    Map<String, String> settings = new HashMap<>(driverSettings());
    if (new Sql(first, true).count("select pg_backend_pid() as n")
        != first.unwrap(PGConnection.class).getBackendPID()) {
      settings.put("prepareThreshold", "0");
    }
    return settings;
  }

  /**
   * Limits the transaction's idle time, so that a stalled node cannot keep its locks from the
   * others. Also steers the planner to indexes, because a cached plan that was made for an empty
   * queue would otherwise scan the whole table once it has filled.
   */
  @Override
  public void begin(Sql sql) {
    var unused =
        sql.soon(
            "select set_config('idle_in_transaction_session_timeout', '5s', true),"
                + " set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),"
                + " set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true),"
                + " set_config('plan_cache_mode', 'force_generic_plan', true)",
            row -> true);
  }

  @Override
  public boolean shared() {
    return true;
  }

  @Override
  public String toString() {
    return "PostgreSQL";
  }
}
