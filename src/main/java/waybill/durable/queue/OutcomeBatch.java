package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import waybill.durable.db.BatchedWork;
import waybill.durable.db.Sql;

/**
 * Stores the outcomes of many attempts at once. Each claim's token is checked, so a worker that has
 * lost its lease changes nothing.
 */
public final class OutcomeBatch implements BatchedWork.ReadingFirst<OutcomeBatch.Ending, Boolean> {
  private final AttemptRecorder attempts;
  private final StepStore steps;

  private final RunLifecycle runs;
  private final WakeUps wakeUps;
  private final SentSignals sentSignals;

  OutcomeBatch(
      AttemptRecorder attempts,
      StepStore steps,
      RunLifecycle runs,
      WakeUps wakeUps,
      SentSignals sentSignals) {
    this.wakeUps = wakeUps;
    this.sentSignals = sentSignals;
    this.attempts = attempts;
    this.steps = steps;

    this.runs = runs;
  }

  /** An attempt that has ended. */
  public record Ending(Claim claim, AttemptReport report) {
    private boolean stopsItsRun() {
      return report.outcome() instanceof AttemptOutcome.Failed
          || report.outcome() instanceof AttemptOutcome.Kept;
    }

    private int handOffs() {
      return report.outcome() instanceof AttemptOutcome.Done done ? done.handOffs().size() : 0;
    }
  }

  /**
   * Stores each outcome with its hand-offs, and gives for each whether its claim was still valid.
   * The usual outcomes, which do not stop an active run, are stored together. The rest are stored
   * one by one.
   */
  @Override
  public Supplier<List<Boolean>> readFirst(Sql sql, List<Ending> endings) {
    List<Claim> claims = endings.stream().map(Ending::claim).toList();
    Supplier<Map<Long, RunLifecycle.Locked>> locking =
        runs.lockAll(sql, claims.stream().map(Claim::runId));
    sql.expectInserts("step", endings.stream().mapToInt(Ending::handOffs).sum());

    Supplier<Predicate<Claim>> held = StepClaimer.stillHeldSoon(sql, claims);
    Supplier<Map<Long, JoinTracker.Branch>> branches = JoinTracker.branchesSoon(sql, claims);
    return () -> complete(sql, endings, locking.get(), held.get(), branches.get());
  }

  /**
   * True, because storing an outcome may start runs and take a stopped run's steps off the queue.
   */
  @Override
  public boolean outdatesReads() {
    return true;
  }

  private List<Boolean> complete(
      Sql sql,
      List<Ending> endings,
      Map<Long, RunLifecycle.Locked> locked,
      Predicate<Claim> held,
      Map<Long, JoinTracker.Branch> branches) {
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
  private boolean completeAlone(Sql sql, Ending ending, Map<Long, JoinTracker.Branch> branches) {
    Claim claim = ending.claim();
    RunLifecycle.Locked run = runs.lock(sql, claim.runId()).orElseThrow();
    if (!StepClaimer.stillHeld(sql, List.of(claim)).test(claim)) {
      return false;
    }
    boolean finished = advance(sql, List.of(ending), Map.of(run.id(), run), branches) > 0;
    AttemptOutcome outcome = ending.report().outcome();
    if (outcome instanceof AttemptOutcome.Kept kept) {
      for (PendingStep branch : PendingStep.of(sql, run.id())) {
        sql.update("delete from pending where step_id = ?", branch.stepId());
        WakeUps.forget(sql, branch.stepId());
        new JournalRows(branch.stepId()).discard(sql);
      }
      runs.finish(sql, run, kept.result(), kept.result());
    } else if (outcome instanceof AttemptOutcome.Failed failed) {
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
      Map<Long, RunLifecycle.Locked> locked,
      Map<Long, JoinTracker.Branch> branches) {
    List<NewRun> newRuns = new ArrayList<>();
    Map<Long, AttemptOutcome.Done> lastSteps = new HashMap<>();
    JoinTracker joins = new JoinTracker(sql);
    for (Ending ending : endings) {
      Claim claim = ending.claim();
      RunLifecycle.Locked run = requireNonNull(locked.get(claim.runId()));
      boolean active = run.state() == RunState.ACTIVE;
      attempts.end(sql, claim, ending.report());
      if (ending.report().outcome() instanceof AttemptOutcome.Done done) {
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
    joins.release(wakeUps);
    List<Long> finished = PendingStep.runsWithNone(sql, lastSteps.keySet());
    for (long id : finished) {
      AttemptOutcome.Done last = requireNonNull(lastSteps.get(id));
      runs.finish(sql, requireNonNull(locked.get(id)), last.result(), last.body());
    }
    return finished.size();
  }
}
