package waybill.store;

import java.time.Clock;
import java.util.List;
import java.util.Optional;

/**
 * Starts and ends runs. A run is unique by flow and key, which is all the deduplication there is.
 */
public final class Runs {
  private final Clock clock;
  private final Steps steps;
  private final Problems problems;

  Runs(Clock clock, Steps steps, Problems problems) {
    this.clock = clock;
    this.steps = steps;
    this.problems = problems;
  }

  /** A run as its key finds it. */
  public record Known(long id, String flow, String digest) {}

  /** Starts a run, or gives the one that this flow already has under that key. */
  public Known start(Sql sql, String flow, Origin origin, List<NewStep> first) {
    Optional<Known> existing = find(sql, flow, origin.key());
    if (existing.isPresent()) {
      return existing.get();
    }
    long id =
        sql.insert(
            "insert into run (flow, run_key, label, digest, caller, sender, subject, state,"
                + " received_at, created_at) values (?, ?, ?, ?, ?, ?, ?, 'active', ?, ?)",
            flow,
            origin.key(),
            origin.label(),
            origin.digest(),
            origin.caller(),
            origin.sender(),
            origin.subject(),
            origin.receivedAt(),
            clock.instant());
    first.forEach(step -> steps.add(sql, id, step));
    return new Known(id, flow, origin.digest());
  }

  public Optional<Known> find(Sql sql, String flow, String key) {
    return withKey(sql, key).stream().filter(run -> run.flow().equals(flow)).findAny();
  }

  /** The runs of any flow that have this key. */
  public List<Known> withKey(Sql sql, String key) {
    return sql.list(
        "select id, flow, digest from run where run_key = ?",
        row -> new Known(row.number("id"), row.text("flow"), row.text("digest")),
        key);
  }

  /** A caller's unfinished runs with that content, in a flow whose step has its name. */
  public List<Long> unfinished(Sql sql, String flow, String digest, String caller) {
    return sql.list(
        "select id from pending join run on id = run_id where name = ? and digest = ? and caller = ?",
        row -> row.number("id"),
        flow,
        digest,
        caller);
  }

  /** Makes the run's held and failing steps due now. False if it has none. */
  public boolean retry(Sql sql, long id) {
    lock(sql, id);
    String stuck = " where run_id = ? and state in ('held', 'retrying')";
    sql.list("select name from pending" + stuck, row -> row.text("name"), id)
        .forEach(name -> steps.announce(sql, name));
    problems.clearOneOffs(sql, id);
    return sql.update(
            "update pending set state = 'retrying', wake_on = null, due_at = ?" + stuck,
            clock.instant(),
            id)
        > 0;
  }

  /**
   * Stops a run. An attempt under way finishes first, and if that was the last step the run is done
   * after all. False if the run had already ended.
   */
  public boolean cancel(Sql sql, long id, String cause) {
    return stop(sql, id, RunState.CANCELLING, cause);
  }

  boolean stop(Sql sql, long id, RunState stopping, String cause) {
    sql.update(
        "update run set state = ?, cause = ? where id = ? and state = 'active'",
        stopping.stored(),
        cause,
        id);
    boolean open = lock(sql, id).filter(RunState::isStopping).isPresent();
    if (open) {
      windDown(sql, id);
    }
    return open;
  }

  /** Drops a stopping run's queued steps, and ends it once none is running. */
  void windDown(Sql sql, long id) {
    sql.update("delete from pending where run_id = ? and state <> 'running'", id);
    if (hasPending(sql, id)) {
      return;
    }
    problems.clearRun(sql, id);
    if (lock(sql, id).orElseThrow() == RunState.FAILING) {
      String cause =
          sql.first("select cause from run where id = ?", row -> row.text("cause"), id)
              .orElseThrow();
      problems.raiseForRun(sql, id, cause);
      end(sql, id, RunState.FAILED);
    } else {
      end(sql, id, RunState.CANCELLED);
    }
  }

  void lastStepDone(Sql sql, long id, RunState state, Payload result) {
    if (state == RunState.FAILING) {
      windDown(sql, id);
      return;
    }
    sql.update(
        "update run set state = 'done', ended_at = ?, cause = null, result_type = ?, result = ?"
            + " where id = ?",
        clock.instant(),
        result.contentType(),
        result.body(),
        id);
    tellWatchers(sql, id);
  }

  private void end(Sql sql, long id, RunState state) {
    sql.update(
        "update run set state = ?, ended_at = ? where id = ?", state.stored(), clock.instant(), id);
    tellWatchers(sql, id);
  }

  private void tellWatchers(Sql sql, long id) {
    if (sql.exists("select 1 from run where id = ? and watched", id)) {
      steps.signal(sql, Steps.endOf(id), Integer.MAX_VALUE);
    }
  }

  boolean hasPending(Sql sql, long id) {
    return sql.exists("select 1 from pending where run_id = ? limit 1", id);
  }

  /** Every change to a run's steps takes this lock first, so that branches end it exactly once. */
  Optional<RunState> lock(Sql sql, long id) {
    return sql.first("select state from run where id = ? for update", RunState::from, id);
  }
}
