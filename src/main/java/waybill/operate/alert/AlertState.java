package waybill.operate.alert;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import waybill.durable.db.Sql;

/**
 * When the operator was last written to.
 *
 * @param reminders how many alerts in a row had no news
 * @param troubled whether an alert has named standing problems, so that their end needs an alert
 *     too
 */
record AlertState(Instant sentAt, int reminders, boolean troubled) {
  static AlertState read(Sql sql) {
    return query(sql, "");
  }

  /** Reads the state and keeps other nodes from changing it until the commit. */
  static AlertState lock(Sql sql) {
    return query(sql, " for update");
  }

  private static AlertState query(Sql sql, String suffix) {
    return sql.first(
            "select * from alert_state" + suffix,
            row ->
                new AlertState(
                    requireNonNullElse(row.timeOrNull("sent_at"), Instant.EPOCH),
                    row.count("reminders"),
                    row.flag("troubled")))
        .orElseThrow();
  }

  void save(Sql sql) {
    sql.update(
        "update alert_state set sent_at = ?, reminders = ?, troubled = ?",
        sentAt,
        reminders,
        troubled);
  }
}
