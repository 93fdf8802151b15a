package waybill.durable.db;

import java.util.List;

/** The tables that a feature adds to Waybill's database, which finds them as a Java service. */
public interface FeatureTables {
  /**
   * Its migration scripts. They share one row of version numbers with Waybill's, and those in a
   * folder whose name ends in -postgres are for PostgreSQL alone.
   */
  List<String> scripts();

  /** The tables whose rows show that a database is in use. */
  List<String> records();
}
