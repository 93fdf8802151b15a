package waybill.durable.queue;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Database;
import waybill.durable.db.Pieces;
import waybill.durable.db.Sql;

/**
 * What follows from a restore. All that happened after the backup is forgotten, so a run whose work
 * may have been done in that time is doubted: its calls that are not safe to repeat wait for a
 * person.
 */
public final class Restores {
  /** How long schedules and pollers are given to come upon the work that they had already found. */
  private static final Duration CATCHING_UP = Duration.ofMinutes(10);

  public static final String TIME_IS_UP =
      "its time is up, but the database was restored from a backup, and the run may have gone on in time since that was made. Look in the other systems. A retry lets it go on, and a cancel undoes it.";

  private static final int PAGE = 1000;

  /**
   * The doubt about one run.
   *
   * @param keysDiffer its calls had other keys before, so Waybill's keys do not make them safe
   */
  public record Doubt(boolean keysDiffer) {}

  private record Last(Instant at, boolean keysDiffer) {}

  private final Database db;
  private final FlowTraits flows;
  private volatile Last last = new Last(Instant.MIN, false);

  Restores(Database db, FlowTraits flows) {
    this.db = db;
    this.flows = flows;
  }

  /** Reads the last restore, at each start. */
  public void load() {
    if (db.read(Restores::find).isEmpty()) {
      db.change(
          sql ->
              sql.update(
                  "insert into last_restore select 1, null, false where not exists (select 1 from last_restore)"));
    }
    last = db.read(Restores::find).orElseThrow();
  }

  private static Optional<Last> find(Sql sql) {
    return sql.first(
        "select * from last_restore",
        row ->
            new Last(
                Objects.requireNonNullElse(row.timeOrNull("restored_at"), Instant.MIN),
                row.flag("keys_differ")));
  }

  /** Notes that the database has just been restored, and gives the number of doubted runs in it. */
  public int note(Instant now) {
    boolean keysDiffer = db.read(Restores::find).isEmpty();
    // The runs of an earlier restore would be compared with the wrong routes from now on.
    new Pieces(db)
        .run(
            "update doubted_run set keys_differ = true where run_id = any(?)",
            "select run_id as id, 0 as size from doubted_run where not keys_differ");
    for (long after = 0; after >= 0; ) {
      long from = after;
      after = db.write(sql -> doubtPage(sql, from, now, keysDiffer));
    }
    return db.write(
        sql -> {
          sql.update("update step_name set backed_up = routes");
          sql.update("delete from last_restore");
          sql.update("insert into last_restore values (1, ?, ?)", now, keysDiffer);
          return sql.count(
              "select count(*) as n from doubted_run where (select ended_at from run where id = run_id) is null");
        });
  }

  /**
   * Doubts the runs of a page of steps, and gives its last step, or -1 at the end. A step that only
   * waits for a time which has yet to come cannot have gone on, unless a cancel has undone it.
   */
  private static long doubtPage(Sql sql, long after, Instant now, boolean keysDiffer) {
    List<Long> page =
        sql.list(
            "select step_id from pending where step_id > ? order by step_id limit ?",
            row -> row.number("step_id"),
            after,
            PAGE);
    sql.laterFor(
        page,
        "insert into doubted_run (run_id, keys_differ) select distinct run_id, cast(? as boolean) from pending p"
            + " where not exists (select 1 from doubted_run d where d.run_id = p.run_id)"
            + " and (state not in ('new', 'bulk', 'waiting') or due_at is null or due_at <= ?"
            + " or exists (select 1 from waiter w where w.step_id = p.step_id)"
            + " or exists (select 1 from undo u where u.run_id = p.run_id)) and step_id = any(?)",
        keysDiffer,
        now);
    // A call that a person had released may have been sent since, and a stored look may be out of
    // date.
    sql.laterFor(
        page,
        "update journal set decision = null, attempt = case when attempt = ? then attempt else 0 end where state = 'no_effect' and step_id = any(?)",
        JournalEntry.EVERY_ATTEMPT);
    return page.size() < PAGE ? -1 : page.get(PAGE - 1);
  }

  /**
   * When work counts as received that a schedule or a poller finds now. Soon after a restore, it
   * may have been found before.
   *
   * @param due when the schedule was due, or else now
   */
  public Instant receivedAt(Instant due, Instant now) {
    return due.isAfter(last.at.plus(CATCHING_UP)) ? now : last.at.minusMillis(1);
  }

  /**
   * Doubts a new run if its work was received before the restore, as a mail that is read again was.
   */
  void started(Sql sql, KnownRun run, @Nullable Long startedBy) {
    if (!run.origin().receivedAt().isBefore(last.at)) {
      return;
    }
    if (startedBy == null) {
      sql.later(
          "insert into doubted_run (run_id, keys_differ) values (?, ?)", run.id(), last.keysDiffer);
    } else {
      sql.later(
          "insert into doubted_run (run_id, keys_differ) select ?, keys_differ from doubted_run where run_id = ?",
          run.id(),
          startedBy);
    }
  }

  /**
   * Keys differ after an edit of the flow, and in a schedule's run or a batch, which may do the
   * work of many earlier ones.
   */
  public Optional<Doubt> doubtOf(Claim claim) {
    if (!claim.origin().receivedAt().isBefore(last.at)
        || flows.has(claim.flow(), FlowTraits.Trait.REPORTS)) {
      return Optional.empty();
    }
    return db.read(
        sql ->
            sql.first(
                "select keys_differ or exists (select 1 from schedule where flow = ?)"
                    + " or not exists (select 1 from step_name where name = ? and routes = backed_up) as differ from doubted_run where run_id = ?",
                row ->
                    new Doubt(
                        row.flag("differ") || claim.origin().key().startsWith(CollectedItem.BATCH)),
                claim.flow(),
                claim.flow(),
                claim.runId()));
  }

  /**
   * Whether a deadline or the end of a wait may count. A doubted run may have been in time, so a
   * person first has to say so, by retrying the step that was held with {@link #TIME_IS_UP}.
   */
  public boolean acceptsTimeout(Claim claim) {
    if (doubtOf(claim).isEmpty()) {
      return true;
    }
    if (TIME_IS_UP.equals(claim.cause())) {
      db.change(
          sql ->
              sql.update(
                  "update doubted_run set time_is_up = 'accepted' where run_id = ?",
                  claim.runId()));
    }
    return db.read(
        sql ->
            sql.exists(
                "select 1 from doubted_run where run_id = ? and time_is_up = 'accepted'",
                claim.runId()));
  }

  /**
   * Gives whether the run is doubted, so that its deadline is only to be reported. That is done
   * once.
   */
  public static boolean sparesFromDeadline(Sql sql, long runId) {
    return sql.update(
            "update doubted_run set time_is_up = coalesce(time_is_up, 'told') where run_id = ?",
            runId)
        > 0;
  }
}
