package waybill.app;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Secrets;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseException;

/** Opens the database, and waits for a server that is not up yet. */
final class DatabaseWait {
  private static final Logger LOG = Logger.getLogger(DatabaseWait.class);

  private DatabaseWait() {}

  /** Throws {@link Misconfigured} if waiting cannot help, or the process is told to stop. */
  static void open(Database db, Secrets secrets) {
    CountDownLatch stop = new CountDownLatch(1);
    Thread hook = new Thread(stop::countDown); // Quarkus's own hook waits for the start to end
    String told = "";
    try {
      do {
        try {
          db.open();
          return;
        } catch (DatabaseException e) {
          String cause = secrets.hide(String.valueOf(e.getMessage()));
          if (!e.isUnreachable()) {
            throw new Misconfigured(cause);
          }
          if (told.isEmpty()) {
            Runtime.getRuntime().addShutdownHook(hook);
          }
          if (!cause.equals(told)) {
            LOG.warnf("Waiting for the database at waybill.db.url. %s", cause);
          }
          told = cause;
        }
      } while (!stop.await(1, TimeUnit.SECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Misconfigured("Waybill was stopped while it waited for the database.");
  }
}
