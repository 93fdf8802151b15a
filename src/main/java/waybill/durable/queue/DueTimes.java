package waybill.durable.queue;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import waybill.base.Batches;
import waybill.base.ClockWatch;
import waybill.durable.db.Sql;

/** Moves the queue's times with a clock that was set back. */
public record DueTimes(Store store) {
  private static final int PAGE = 1000;

  /** The latest time that the history shows the clock to have reached. */
  public Instant latestStored() {
    String query =
        "(select created_at as reached from step order by id desc limit 1)"
            + " union all (select ended_at from attempt order by id desc limit 1)";
    return store.db().read(sql -> sql.list(query, row -> row.time("reached"))).stream()
        .max(Comparator.naturalOrder())
        .orElse(Instant.EPOCH);
  }

  /**
   * Moves due times back with the clock. Steps that were due stay due, and a retry or a poll comes
   * after the pause that was planned. A delayed hand-off keeps its time on the clock. So does a
   * timed wait, because its step checks the clock again when it is woken.
   */
  public void follow(ClockWatch.SetBack change) {
    for (String name : store.db().read(PendingStep::names)) {
      for (Lane lane : Lane.values()) {
        move(
            name,
            lane.stored(),
            change,
            change.from().plusSeconds(lane.isUntried() ? 0 : change.seconds()));
      }
    }
  }

  /**
   * Moves the steps that are due by {@code dueBy}. A step that is due later is left alone, and is
   * delayed by less than the time it had to wait anyway.
   */
  private void move(String name, String state, ClockWatch.SetBack change, Instant dueBy) {
    List<Long> ids =
        store
            .db()
            .read(
                sql ->
                    sql.list(
                        "select step_id from pending where name = ? and state = ? and due_at > ? and due_at <= ?",
                        row -> row.number("step_id"),
                        name,
                        state,
                        change.to(),
                        dueBy));
    for (List<Long> some : Batches.of(ids, PAGE)) {
      Object page = Sql.ids(some.stream());
      store
          .db()
          .change(
              sql -> {
                sql.update(
                    "update pending set due_at = due_at - cast(? as integer) * interval '1' second where step_id = any(?) and state = ?",
                    change.seconds(),
                    page,
                    state);
                store.wakeUps().announce(sql, name);
              });
    }
  }
}
