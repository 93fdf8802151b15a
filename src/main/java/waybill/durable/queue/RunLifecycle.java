package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** Locks, stops and ends runs. */
public final class RunLifecycle {
  private static final String CANCELLED_BY = "cancelled by ";

  /** A run that is done, with the result and the body of {@link AttemptOutcome.Done}. */
  record Finished(Locked run, Instant at, Payload result, Payload body) {}

  private static final SetWrite<Finished> FINISH =
      new Columns<Finished>("run")
          .number("id", each -> each.run.id)
          .asKey()
          .text("state", each -> "done")
          .time("ended_at", Finished::at)
          .text("cause", each -> null)
          .text("result_type", each -> each.result.contentType())
          .bytes("result", each -> each.result.body())
          .update();

  private final Clock clock;
  private final StepStore steps;
  private final WakeUps wakeUps;
  private final ProblemStore problems;
  private final UndoStack undos;
  private final RunListeners listeners;

  RunLifecycle(
      Clock clock,
      StepStore steps,
      WakeUps wakeUps,
      ProblemStore problems,
      UndoStack undos,
      RunListeners listeners) {
    this.listeners = listeners;
    this.clock = clock;
    this.steps = steps;
    this.wakeUps = wakeUps;
    this.problems = problems;
    this.undos = undos;
  }

  /**
   * Gives the caller's runs that have this content digest and an unfinished step with the flow's
   * name.
   */
  public List<Long> unfinished(Sql sql, String flow, String digest, String caller) {
    return sql.list(
        "select id from pending join run on id = run_id where name = ? and digest = ? and caller = ?",
        row -> row.number("id"),
        flow,
        digest,
        caller);
  }

  /**
   * Cancels a run. Running attempts finish first, and if they complete all of the run's work, it
   * ends as done after all. Gives false if the run had already ended.
   */
  public boolean cancel(Sql sql, long id, String cause) {
    return stop(sql, id, RunState.CANCEL_ASKED, cause);
  }

  /**
   * Cancels a run for a person, whose name the run's undos get in the variable {@code cancelledBy}.
   */
  public boolean cancelBy(Sql sql, long id, String who) {
    return cancel(sql, id, CANCELLED_BY + who);
  }

  /** Ends a run as failed, once what it made is undone. */
  public void fail(Sql sql, long id, String cause) {
    stop(sql, id, RunState.FAILING, cause);
  }

  /**
   * A flow's active runs that started no later than then, oldest first, apart from those that a
   * restore spares.
   */
  public List<Long> activeSince(Sql sql, String flow, Instant then, int most) {
    return sql
        .list(
            "select id, created_at from run where flow = ? and state = 'active'"
                + " and not exists (select 1 from doubted_run where run_id = run.id and time_is_up is not null) order by flow, state, id limit ?",
            row -> Map.entry(row.number("id"), row.time("created_at")),
            flow,
            most)
        .stream()
        .filter(run -> !run.getValue().isAfter(then))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * Takes the named lock for the run, unless another unfinished run holds it. Gives the id of the
   * run that holds it now.
   */
  public long takeLock(Sql sql, String name, long id) {
    Optional<Long> holder =
        sql.first(
            sql.locking("select run_id from run_lock where name = ?"),
            row -> row.number("run_id"),
            name);
    if (holder.isEmpty()) {
      sql.update("insert into run_lock values (?, ?)", name, id);
    } else if (holder.get() != id && WakeUps.watch(sql, holder.get())) {
      return holder.get();
    } else {
      sql.update("update run_lock set run_id = ? where name = ?", id, name);
    }
    return id;
  }

  private boolean stop(Sql sql, long id, RunState stopping, String cause) {
    sql.update(
        "update run set state = ?, cause = ? where id = ? and state = 'active'",
        stopping.stored(),
        cause,
        id);
    Optional<Locked> open = lock(sql, id).filter(run -> run.state().isStopping());
    open.ifPresent(run -> windDown(sql, run));
    return open.isPresent();
  }

  /**
   * Drops a stopping run's queued steps. Once none is running, starts its next undo, or ends it.
   */
  void windDown(Sql sql, Locked run) {
    long id = run.id();
    boolean dropped = false;
    for (PendingStep step : PendingStep.of(sql, id)) {
      dropped |= !step.undoing() && step.drop(sql);
    }
    boolean underWay = PendingStep.anyOf(sql, id);
    if (dropped || !underWay) {
      cutShort(sql, run);
    }
    if (underWay) {
      return;
    }
    problems.clearSteps(sql, id);
    Optional<UndoStack.Top> undo = undos.next(sql, id);
    String cause =
        sql.first("select cause from run where id = ?", row -> row.text("cause"), id).orElseThrow();
    if (undo.isPresent()) {
      String who =
          run.state() != RunState.FAILING && cause.startsWith(CANCELLED_BY)
              ? cause.substring(CANCELLED_BY.length())
              : null;
      Payload payload = undo.get().over(sql, steps.payload(sql, undo.get().stepId()), who);
      steps.add(
          sql,
          id,
          new NewStep(undo.get().name(), payload).withLineage(~undo.get().lineage()),
          true);
      return;
    }
    if (run.state() == RunState.FAILING) {
      problems.raiseForRun(sql, id, cause);
      end(sql, run, RunState.FAILED);
    } else {
      end(sql, run, RunState.CANCELLED);
    }
  }

  /** Records that a cancel has dropped some of the run's work, so the run cannot end as done. */
  void cutShort(Sql sql, Locked run) {
    if (run.state() == RunState.CANCEL_ASKED) {
      sql.update("update run set state = 'cancelling' where id = ?", run.id());
    }
  }

  /** Ends the runs as done. */
  void finish(Sql sql, List<Finished> runs) {
    undos.clear(sql, runs.stream().map(each -> each.run.id).toList());
    sql.writeAll(FINISH, runs);
    for (Finished each : runs) {
      if (each.run.watched) {
        ScheduleRow.runDone(sql, each.run.id, each.body, problems);
      }
      ended(sql, each.run, RunState.DONE);
    }
  }

  private void end(Sql sql, Locked run, RunState state) {
    sql.update(
        "update run set state = ?, ended_at = ? where id = ?",
        state.stored(),
        clock.instant(),
        run.id());
    ended(sql, run, state);
  }

  private void ended(Sql sql, Locked run, RunState state) {
    RunCounts.add(sql, run.flow(), clock.instant(), state.stored());
    listeners.ended(sql, run.flow(), run.id());
    if (run.watched()) {
      wakeUps.give(sql, WakeUpKind.END_OF_RUN.signal(run.id()), Integer.MAX_VALUE);
      new Turns(wakeUps).runEnded(sql, run.id());
    }
  }

  /** Keeps the run from changing until the commit. False if it has ended or is stopping. */
  public boolean lockIfActive(Sql sql, long id) {
    return lock(sql, id).orElseThrow().state() == RunState.ACTIVE;
  }

  /** A run as it was when this transaction locked it. */
  record Locked(long id, String flow, RunState state, boolean watched) {}

  /** Every change to a run's steps takes this lock first, so that branches end it exactly once. */
  Optional<Locked> lock(Sql sql, long id) {
    return Optional.ofNullable(lockAll(sql, Stream.of(id)).get().get(id));
  }

  /**
   * Queues the locking of the runs. They are locked in the order of their ids, so that two nodes
   * cannot deadlock.
   */
  Supplier<Map<Long, Locked>> lockAll(Sql sql, Stream<Long> ids) {
    return sql.soonBy(
        "id",
        sql.locking("select id, flow, state, watched from run where id = any(?) order by id"),
        row ->
            new Locked(row.number("id"), row.text("flow"), RunState.from(row), row.flag("watched")),
        Sql.ids(ids));
  }
}
