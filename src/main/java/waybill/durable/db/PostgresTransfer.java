package waybill.durable.db;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Copies an H2 installation into an empty PostgreSQL, in one transaction. */
public final class PostgresTransfer {
  private static final int ROW_BYTES = 10_000;

  private PostgresTransfer() {}

  /**
   * Copies every table, and gives the number of rows in each. The H2 file is then renamed, so that
   * it is not used again.
   */
  public static Map<String, Long> move(H2 from, Postgres to) throws SQLException, IOException {
    if (!Files.exists(from.file())) {
      throw new DatabaseException("There is no database in " + from + ".");
    }
    if (from.wasRestored()) {
      throw new DatabaseException(
          "The database in "
              + from
              + " comes from a backup. Start Waybill on it once, before you move it.");
    }
    Map<String, Long> counts = new TreeMap<>();
    try (Database source = Database.open(from);
        Database target = Database.open(to);
        Closeable unused = from.keepLayout();
        Connection in = source.connectionForRoute();
        Connection out = target.connectionForRoute()) {
      out.setAutoCommit(false);
      Sql sql = new Sql(out, true);
      sql.update("lock table run in exclusive mode");
      if (Stream.concat(
              Stream.of("run", "mailbox_cursor"),
              Schema.features().flatMap(tables -> tables.records().stream()))
          .anyMatch(table -> sql.exists("select 1 from " + table + " limit 1"))) {
        throw new DatabaseException(
            "That PostgreSQL database is in use already. Nothing was moved.");
      }
      sql.update("delete from alert_state");
      sql.update("delete from last_restore");
      sql.update("delete from step_name");
      for (String table : tables(new Sql(in, false))) {
        counts.put(table, copy(table, in, out));
      }
      out.commit();
    }
    from.retire();
    return counts;
  }

  static List<String> tables(Sql h2) {
    return h2.list(
        "select table_name from information_schema.tables where table_schema = 'public' and table_name not like '%_history'",
        row -> row.text("table_name"));
  }

  private static long copy(String table, Connection in, Connection out) throws SQLException {
    Sql target = new Sql(out, true);
    List<String> columns =
        new Sql(in, false)
            .list(
                "select column_name from information_schema.columns where table_schema = 'public' and table_name = ? and is_generated = 'NEVER'",
                row -> row.text("column_name"),
                table);
    String list = String.join(", ", columns);
    long rows = 0;
    long unsent = 0;
    try (Statement lazy = in.createStatement();
        PreparedStatement insert =
            out.prepareStatement(
                "insert into %s (%s) values (%s)"
                    .formatted(
                        table,
                        list,
                        String.join(", ", Collections.nCopies(columns.size(), "?"))))) {
      lazy.execute("set lazy_query_execution true");
      try (ResultSet found = lazy.executeQuery("select " + list + " from " + table)) {
        while (found.next()) {
          for (int i = 1; i <= columns.size(); i++) {
            Object value = found.getObject(i);
            unsent +=
                value instanceof byte[] bytes
                    ? bytes.length
                    : value instanceof String text ? text.length() : 0;
            insert.setObject(i, value);
          }
          insert.addBatch();
          rows++;
          unsent += ROW_BYTES;
          if (unsent >= Pieces.BYTES) {
            insert.executeBatch();
            unsent = 0;
          }
        }
      }
      insert.executeBatch();
    }
    if (target.count("select count(*) as n from " + table) != rows) {
      throw new DatabaseException(
          "The table " + table + " did not arrive whole. Nothing was moved.");
    }
    if (columns.contains("id")
        && target.exists("select 1 where pg_get_serial_sequence(?, 'id') is not null", table)) {
      target.exists("select setval(pg_get_serial_sequence(?, 'id'), max(id)) from " + table, table);
    }
    return rows;
  }
}
