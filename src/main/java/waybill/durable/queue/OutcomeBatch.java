package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import waybill.durable.db.Sql;

/**
 * Stores the outcomes of many attempts at once. Each claim's token is checked, so a worker that has
 * lost its lease changes nothing.
 */
record OutcomeBatch(
    Clock clock,
    AttemptRecorder attempts,
    StepStore steps,
    RunStarter starts,
    RunLifecycle runs,
    WakeUps wakeUps,
    SentSignals sentSignals) {

  /**
   * What is read before outcomes are stored. The runs are locked first, so the rest stays true.
   *
   * @param lastOf the runs whose only unfinished steps are among these, and hand nothing off
   */
  private record Facts(
      Supplier<Map<Long, RunLifecycle.Locked>> locked,
      LongSupplier stepIds,
      Supplier<Predicate<Claim>> held,
      Supplier<Map<Long, JoinTracker.Branch>> branches,
      List<Supplier<List<Long>>> lastOf) {
    RunLifecycle.Locked runOf(Ending ending) {
      return requireNonNull(locked.get().get(ending.claim().runId()));
    }
  }

  /**
   * Queues the reads. The returned supplier stores each outcome with its hand-offs, and gives for
   * each whether its claim was still valid.
   */
  Supplier<List<Boolean>> storeSoon(Sql sql, List<Ending> endings) {
    if (endings.isEmpty()) {
      return List::of;
    }
    Facts facts = read(sql, endings);
    return () -> store(sql, endings, facts);
  }

  private Facts read(Sql sql, List<Ending> endings) {
    List<Claim> claims = new ArrayList<>();
    Map<Long, Integer> endingLines = new HashMap<>();
    int handOffs = 0;
    for (Ending ending : endings) {
      claims.add(ending.claim());
      handOffs += ending.handOffs();
      if (ending.endsItsLine()) {
        endingLines.merge(ending.claim().runId(), 1, Integer::sum);
      }
    }
    Map<Integer, List<Long>> runsByLines = new TreeMap<>();
    endingLines.forEach(
        (run, lines) -> runsByLines.computeIfAbsent(lines, any -> new ArrayList<>()).add(run));
    return new Facts(
        runs.lockAll(sql, claims.stream().map(Claim::runId)),
        StepStore.newIds(sql, handOffs),
        StepLeases.stillHeldSoon(sql, claims),
        JoinTracker.branchesSoon(sql, claims),
        runsByLines.entrySet().stream()
            .map(each -> PendingStep.runsWithAtMost(sql, each.getKey(), each.getValue()))
            .toList());
  }

  /** The usual outcomes, which do not stop an active run, are stored together. */
  private List<Boolean> store(Sql sql, List<Ending> endings, Facts facts) {
    Predicate<Claim> held = facts.held.get();
    // A lost claim's step may be gone, so counting its run's steps has proved nothing.
    Set<Long> withLostClaim = new HashSet<>();
    for (Ending ending : endings) {
      if (!held.test(ending.claim())) {
        withLostClaim.add(ending.claim().runId());
      }
    }
    Predicate<Ending> usual =
        ending ->
            !ending.stopsItsRun()
                && !withLostClaim.contains(ending.claim().runId())
                && facts.runOf(ending).state() == RunState.ACTIVE;
    advance(sql, endings.stream().filter(usual).toList(), facts);
    return endings.stream().map(ending -> usual.test(ending) || storeAlone(sql, ending)).toList();
  }

  /**
   * Stores one outcome. It reads everything again, because an earlier outcome of this transaction
   * may have stopped the run and changed its other steps.
   */
  private boolean storeAlone(Sql sql, Ending ending) {
    Facts facts = read(sql, List.of(ending));
    if (!facts.held.get().test(ending.claim())) {
      return false;
    }
    RunLifecycle.Locked run = facts.runOf(ending);
    boolean finished = advance(sql, List.of(ending), facts) > 0;
    AttemptOutcome outcome = ending.report().outcome();
    if (outcome instanceof AttemptOutcome.Kept kept) {
      List<Long> others = PendingStep.of(sql, run.id()).stream().map(PendingStep::stepId).toList();
      sql.laterFor(others, "delete from pending where step_id = any(?)");
      PendingStep.tidyAfter(sql, others);
      runs.finish(
          sql,
          List.of(new RunLifecycle.Finished(run, clock.instant(), kept.result(), kept.result())));
    } else if (outcome instanceof AttemptOutcome.Failed failed) {
      runs.fail(sql, run.id(), failed.cause());
    } else if (!finished && run.state().isStopping()) {
      runs.windDown(sql, run);
    }
    return true;
  }

  /** Ends the attempts, adds what they hand on, and gives the number of runs that are now done. */
  private int advance(Sql sql, List<Ending> endings, Facts facts) {
    attempts.end(sql, endings);
    Set<Long> over = new HashSet<>();
    facts.lastOf.forEach(some -> over.addAll(some.get()));
    List<StepStore.Added> handOffs = new ArrayList<>();
    List<NewRun> newRuns = new ArrayList<>();
    Map<Long, RunLifecycle.Finished> finished = new LinkedHashMap<>();
    List<CollectedItem> items = new ArrayList<>();
    Map<Long, List<NewRun>> events = new LinkedHashMap<>();
    JoinTracker joins = new JoinTracker(sql);
    for (Ending ending : endings) {
      if (ending.report().outcome() instanceof AttemptOutcome.Done done) {
        Claim claim = ending.claim();
        RunLifecycle.Locked run = facts.runOf(ending);
        List<Long> added = new ArrayList<>();
        for (NewStep step : done.handOffs()) {
          long id = facts.stepIds.getAsLong();
          added.add(id);
          handOffs.add(new StepStore.Added(id, run.id(), step, claim.undoing(), claim.stepId()));
        }
        joins.stepDone(claim.stepId(), facts.branches.get().get(claim.stepId()), done, added);
        boolean active = run.state() == RunState.ACTIVE;
        if (active || claim.undoing()) {
          newRuns.addAll(done.newRuns());
          items.addAll(done.items());
          done.signals().forEach(signal -> sentSignals.send(sql, signal, null));
        } else if (done.reachesOtherRuns()) {
          runs.cutShort(sql, run);
        }
        // A cancel comes too late if it arrived during the run's last step and has dropped none of
        // the run's work. The run then ends as done.
        boolean mayFinish =
            active || (run.state() == RunState.CANCEL_ASKED && !done.reachesOtherRuns());
        if (mayFinish && over.contains(run.id())) {
          finished.put(
              run.id(),
              new RunLifecycle.Finished(run, clock.instant(), done.result(), done.body()));
          events.put(run.id(), done.ifLast());
        }
      }
    }
    steps.addAll(sql, handOffs);
    joins.release(wakeUps);
    runs.finish(sql, List.copyOf(finished.values()));
    CollectedItem.addAll(sql, items);
    events.values().forEach(newRuns::addAll);
    // These may begin to watch a run. They come last, so that they see which runs have ended.
    starts.startAll(sql, newRuns);
    for (Ending ending : endings) {
      ending.report().writes().forEach(write -> write.accept(sql));
    }
    return finished.size();
  }
}
