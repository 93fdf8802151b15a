package waybill.durable.db;

import java.net.SocketTimeoutException;
import java.sql.SQLException;
import javax.net.ssl.SSLException;

/** The database refused or could not be reached. */
public final class DatabaseException extends RuntimeException {
  public DatabaseException(String message) {
    super(message);
  }

  DatabaseException(SQLException cause) {
    super("The database failed: " + summary(cause), cause);
  }

  /** Whether a concurrent transaction won a race, so that the same work may succeed next time. */
  boolean isConflict() {
    return getCause() instanceof SQLException sql
        && String.valueOf(sql.getSQLState()).matches("23505|40001|40P01");
  }

  /** Whether the database itself is at fault, and not one statement or its data. */
  public boolean isOutage() {
    return getCause() instanceof SQLException sql && isOutage(sql);
  }

  /** Whether an open connection gave no answer in time. */
  boolean isSilence() {
    return getCause() instanceof SQLException sql
        && sql.getCause() instanceof SocketTimeoutException;
  }

  /** Whether the server is down, starting or full. Settings that it refuses do not count. */
  public boolean isUnreachable() {
    return getCause() instanceof SQLException sql
        && !(sql.getCause() instanceof SSLException)
        && String.valueOf(sql.getSQLState()).matches("08001|08006|57P0[123]|53300");
  }

  static boolean isOutage(SQLException failure) {
    return !String.valueOf(failure.getSQLState()).matches("(2[123]|40|42|54|P0).*");
  }

  private static String summary(SQLException failure) {
    Throwable root = failure;
    while (root.getCause() != null && root.getCause().getMessage() != null) {
      root = root.getCause();
    }
    return String.valueOf(root.getMessage()).lines().findFirst().orElse("no reason given");
  }
}
