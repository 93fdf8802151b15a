package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import waybill.durable.db.Batch;
import waybill.durable.db.Sql;

/**
 * Stores the outcomes of many attempts at once. Each claim's token is checked, so a worker that has
 * lost its lease changes nothing.
 */
public final class Completions implements Batch.LookingFirst<Completions.Ending, Boolean> {
  private final Attempts attempts;
  private final Steps steps;

  private final Runs runs;
  private final Signals signals;
  private final SentSignals sentSignals;

  Completions(Attempts attempts, Steps steps, Runs runs, Signals signals, SentSignals sentSignals) {
    this.signals = signals;
    this.sentSignals = sentSignals;
    this.attempts = attempts;
    this.steps = steps;

    this.runs = runs;
  }

  /** An attempt that has ended. */
  public record Ending(Claim claim, AttemptReport report) {
    private boolean stopsItsRun() {
      return report.outcome() instanceof Outcome.Failed || report.outcome() instanceof Outcome.Kept;
    }

    private int handOffs() {
      return report.outcome() instanceof Outcome.Done done ? done.handOffs().size() : 0;
    }
  }

  /**
   * Stores each outcome with its hand-offs, and gives for each whether its claim was still valid.
   * The usual outcomes, which do not stop an active run, are stored together. The rest are stored
   * one by one.
   */
  @Override
  public Supplier<List<Boolean>> look(Sql sql, List<Ending> endings) {
    List<Claim> claims = endings.stream().map(Ending::claim).toList();
    Supplier<Map<Long, Runs.Locked>> locking = runs.lockAll(sql, claims.stream().map(Claim::runId));
    sql.expectInserts("step", endings.stream().mapToInt(Ending::handOffs).sum());

    Supplier<Predicate<Claim>> held = Claims.stillHeldSoon(sql, claims);
    Supplier<Map<Long, Joins.Branch>> branches = Joins.branchesSoon(sql, claims);
    return () -> complete(sql, endings, locking.get(), held.get(), branches.get());
  }

  /**
   * True, because storing an outcome may start runs and take a stopped run's steps off the queue.
   */
  @Override
  public boolean outdatesLooks() {
    return true;
  }

  private List<Boolean> complete(
      Sql sql,
      List<Ending> endings,
      Map<Long, Runs.Locked> locked,
      Predicate<Claim> held,
      Map<Long, Joins.Branch> branches) {
    Predicate<Ending> usual =
        ending ->
            held.test(ending.claim())
                && !ending.stopsItsRun()
                && requireNonNull(locked.get(ending.claim().runId())).state() == RunState.ACTIVE;
    advance(sql, endings.stream().filter(usual).toList(), locked, branches);
    return endings.stream()
        .map(ending -> usual.test(ending) || completeAlone(sql, ending, branches))
        .toList();
  }

  /**
   * Stores one outcome. It reads the run and the claim again, because an earlier outcome of this
   * transaction may have stopped the run and changed its other steps.
   */
  private boolean completeAlone(Sql sql, Ending ending, Map<Long, Joins.Branch> branches) {
    Claim claim = ending.claim();
    Runs.Locked run = runs.lock(sql, claim.runId()).orElseThrow();
    if (!Claims.stillHeld(sql, List.of(claim)).test(claim)) {
      return false;
    }
    boolean finished = advance(sql, List.of(ending), Map.of(run.id(), run), branches) > 0;
    Outcome outcome = ending.report().outcome();
    if (outcome instanceof Outcome.Kept kept) {
      for (Pending branch : Pending.of(sql, run.id())) {
        sql.update("delete from pending where step_id = ?", branch.stepId());
        Signals.forget(sql, branch.stepId());
        new JournalRows(branch.stepId()).discard(sql);
      }
      runs.finish(sql, run, kept.result(), kept.result());
    } else if (outcome instanceof Outcome.Failed failed) {
      runs.fail(sql, run.id(), failed.cause());
    } else if (!finished && run.state().isStopping()) {
      runs.windDown(sql, run);
    }
    return true;
  }

  /** Ends the attempts, adds what they hand on, and gives the number of runs that are now done. */
  private int advance(
      Sql sql,
      List<Ending> endings,
      Map<Long, Runs.Locked> locked,
      Map<Long, Joins.Branch> branches) {
    List<NewRun> newRuns = new ArrayList<>();
    Map<Long, Outcome.Done> lastSteps = new HashMap<>();
    Joins joins = new Joins(sql);
    for (Ending ending : endings) {
      Claim claim = ending.claim();
      Runs.Locked run = requireNonNull(locked.get(claim.runId()));
      boolean active = run.state() == RunState.ACTIVE;
      attempts.end(sql, claim, ending.report());
      if (ending.report().outcome() instanceof Outcome.Done done) {
        List<Long> added =
            done.handOffs().stream().map(step -> steps.handOff(sql, claim, step)).toList();
        joins.stepDone(claim.stepId(), branches.get(claim.stepId()), done, added);
        if (active || claim.undoing()) {
          newRuns.addAll(done.newRuns());
          done.signals().forEach(signal -> sentSignals.send(sql, signal, null));
        } else if (done.reachesOtherRuns()) {
          runs.cutShort(sql, run);
        }
        // A cancel comes too late if it arrived during the run's last step and has dropped none of
        // the run's work. The run then ends as done.
        boolean mayFinish =
            active || (run.state() == RunState.CANCEL_ASKED && !done.reachesOtherRuns());
        if (mayFinish && done.handOffs().isEmpty()) {
          lastSteps.put(run.id(), done);
        }
      }
    }
    runs.startAll(sql, newRuns);
    joins.release(signals);
    List<Long> finished = Pending.runsWithNone(sql, lastSteps.keySet());
    for (long id : finished) {
      Outcome.Done last = requireNonNull(lastSteps.get(id));
      runs.finish(sql, requireNonNull(locked.get(id)), last.result(), last.body());
    }
    return finished.size();
  }
}
