package waybill.durable.db;

import java.util.List;
import java.util.function.Predicate;
import waybill.base.settings.Settings;

/** A database that leaves nothing behind, for commands that must store nothing. */
public record InMemory() implements DatabaseEngine {
  /** The tables of all schemas, by their quoted names. */
  public static List<String> tables(Sql sql) {
    return sql.list(
        "select * from information_schema.tables where table_type = 'BASE TABLE' and table_schema <> 'information_schema' and table_name <> 'flyway_schema_history'",
        row -> '"' + row.text("table_schema") + "\".\"" + row.text("table_name") + '"');
  }

  /** Drops the tables that pass the test, and makes all others as they were when they were new. */
  public static void empty(Database db, Predicate<String> dropped) {
    Settings.check(db.engine() instanceof InMemory, db)
        .change(
            sql -> {
              sql.update("set referential_integrity false");
              for (String table : tables(sql)) {
                sql.update(
                    dropped.test(table)
                        ? "drop table " + table + " cascade"
                        : "truncate table " + table + " restart identity");
              }
              sql.update("set referential_integrity true");
              sql.update("insert into alert_state values (1, null, 0, false)");
            });
  }

  @Override
  public String url() {
    return "jdbc:h2:mem:waybill;DATABASE_TO_LOWER=TRUE";
  }
}
