package waybill.store;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** What differs between the two databases. */
public sealed interface Engine permits H2, Postgres {
  String url();

  String username();

  String password();

  /** Whether other processes may write to the same tables. */
  boolean shared();

  /** Makes the commit that just returned survive a power cut. */
  default void sync(Connection connection) throws SQLException {}

  /** Housekeeping, called by the writing thread between transactions. */
  default void tidy(DataSource source) throws SQLException {}
}
