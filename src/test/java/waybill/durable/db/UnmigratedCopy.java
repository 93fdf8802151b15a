package waybill.durable.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.Flyway;

/** Copies an H2 database to PostgreSQL in its old format, so that PostgreSQL migrates the rows. */
final class UnmigratedCopy {
  private UnmigratedCopy() {}

  static void make(H2 from, Postgres to) throws SQLException {
    try (Connection in = from.connectFirst();
        Connection out = to.connectFirst()) {
      Sql source = new Sql(in, false);
      int version =
          source.count("select max(cast(version as integer)) as n from flyway_schema_history");
      Flyway.configure()
          .dataSource(to.url(), to.username(), to.password())
          .locations("filesystem:src/main/resources/db")
          .placeholders(Map.of("id_cache", "1", "stored", "stored"))
          .target(String.valueOf(version))
          .load()
          .migrate();
      Sql target = new Sql(out, true);
      target.update("delete from alert_state");
      for (String table : PostgresTransfer.tables(source)) {
        List<String> columns =
            source.list(
                "select column_name from information_schema.columns where table_schema = 'public' and table_name = ? and is_generated = 'NEVER'",
                row -> row.text("column_name"),
                table);
        copy(table, columns, in, out);
        if (columns.contains("id")
            && target.exists("select 1 where pg_get_serial_sequence(?, 'id') is not null", table)) {
          target.exists(
              "select setval(pg_get_serial_sequence(?, 'id'), max(id)) from " + table, table);
        }
      }
    }
  }

  private static void copy(String table, List<String> columns, Connection in, Connection out)
      throws SQLException {
    String names = String.join(", ", columns);
    String marks = String.join(", ", Collections.nCopies(columns.size(), "?"));
    try (PreparedStatement select = in.prepareStatement("select " + names + " from " + table);
        ResultSet rows = select.executeQuery();
        PreparedStatement insert =
            out.prepareStatement(
                "insert into %s (%s) values (%s)".formatted(table, names, marks))) {
      while (rows.next()) {
        for (int i = 1; i <= columns.size(); i++) {
          insert.setObject(i, rows.getObject(i));
        }
        insert.executeUpdate();
      }
    }
  }
}
