package waybill.app;

import java.util.List;
import org.jboss.logging.Logger;
import waybill.base.Plural;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Secrets;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.H2;
import waybill.durable.queue.Store;

/** Opens a site's database, and brings it into line with a restore and with the routes. */
public final class SiteDatabase {
  private static final Logger LOG = Logger.getLogger(SiteDatabase.class);

  private SiteDatabase() {}

  static void open(Store store, Secrets secrets, RouteEdits edits) {
    DatabaseWait.open(store.db(), secrets);
    try {
      if (store.db().engine() instanceof H2 embedded && embedded.wasRestored()) {
        LOG.warn(noteRestore(store));
        embedded.restoreNoted();
      }
      store.restores().load();
      edits.apply(store);
    } catch (Misconfigured e) {
      store.db().close();
      throw e;
    }
  }

  /** Gives what the operator should know. */
  public static String noteRestore(Store store) {
    int runs = store.restores().note(store.now());
    return "The database comes from a backup. Work may have been done since, so calls that are not safe to repeat wait for a person: in "
        + Plural.of(runs, "unfinished run")
        + ", in mail that is read again, and in what schedules and pollers find in the next ten minutes.";
  }

  /** Tries whether the routes fit the unfinished work. */
  static ConnectionProbe probe(DatabaseEngine engine, RouteEdits edits) {
    return new ConnectionProbe(
        "unfinished work",
        "the edit, or let those runs finish first",
        () -> {
          List<String> faults = WorkInquiry.in(engine).map(edits::faults).orElse(List.of());
          if (!faults.isEmpty()) {
            throw new Misconfigured(String.join("; ", faults));
          }
          return "the routes fit it";
        });
  }
}
