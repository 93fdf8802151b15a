package waybill.durable.db;

import java.sql.SQLException;
import org.flywaydb.core.api.callback.BaseCallback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.h2.engine.SysProperties;

/**
 * Bounds the memory that a migration takes on H2. H2 collects the rows that a statement copies or
 * changes, and moves them to a file only after a number of rows, whatever their size.
 */
final class FewRowsInMemory extends BaseCallback {
  private static final int ROWS = 16;

  @Override
  public boolean supports(Event event, Context context) {
    return event == Event.BEFORE_EACH_MIGRATE || event == Event.AFTER_EACH_MIGRATE;
  }

  @Override
  public void handle(Event event, Context context) {
    try {
      H2.sessionOf(context.getConnection())
          .getDatabase()
          .setMaxMemoryRows(
              event == Event.BEFORE_EACH_MIGRATE ? ROWS : SysProperties.MAX_MEMORY_ROWS);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
