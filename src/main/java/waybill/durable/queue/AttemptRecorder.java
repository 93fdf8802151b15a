package waybill.durable.queue;

import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * What the end of an attempt does to its own step: to its queue row, its history and its problem.
 */
record AttemptRecorder(Clock clock, WakeUps wakeUps, ProblemStore problems, UndoStack undos) {
  /** A row of the history. */
  record Tried(
      long runId,
      long stepId,
      int number,
      Instant startedAt,
      Instant endedAt,
      String outcome,
      @Nullable String cause,
      String calls) {}

  private record Requeued(
      long stepId,
      Next next,
      int attempts,
      int crashes,
      @Nullable String cause,
      @Nullable Instant unclearAt) {}

  static final SetWrite<Tried> HISTORY =
      new Columns<Tried>("attempt")
          .number("run_id", Tried::runId)
          .number("step_id", Tried::stepId)
          .count("ordinal", Tried::number)
          .time("started_at", Tried::startedAt)
          .time("ended_at", Tried::endedAt)
          .text("outcome", Tried::outcome)
          .text("cause", Tried::cause)
          .text("calls", Tried::calls)
          .insert();
  private static final SetWrite<Requeued> REQUEUE =
      new Columns<Requeued>("pending")
          .number("step_id", Requeued::stepId)
          .asKey()
          .text("state", each -> each.next.state)
          .time("due_at", each -> each.next.due)
          .number("token", any -> null)
          .count("attempts", Requeued::attempts)
          .count("crashes", Requeued::crashes)
          .text("cause", Requeued::cause)
          .time("unclear_at", Requeued::unclearAt)
          .update();

  private static final int FIRST_KEPT = 10;
  private static final int LAST_KEPT = 90;
  static final int MOST_KEPT = FIRST_KEPT + LAST_KEPT;

  /** Stores the ends of the attempts. The caller must have checked that the claims are held. */
  void end(Sql sql, List<Ending> endings) {
    List<Ending> finished = new ArrayList<>();
    List<Ending> unfinished = new ArrayList<>();
    List<JournalRows.Answered> entries = new ArrayList<>();
    for (Ending ending : endings) {
      (ending.finishesStep() ? finished : unfinished).add(ending);
      entries.addAll(ending.report().journal().unsaved());
    }
    dequeue(sql, finished);
    if (!unfinished.isEmpty()) {
      requeue(sql, unfinished);
    }
    JournalRows.save(sql, entries);
    for (RunDescription kind : RunDescription.values()) {
      kind.set(sql, endings);
    }
  }

  private void dequeue(Sql sql, List<Ending> endings) {
    List<Long> ids = new ArrayList<>();
    List<Long> recovered = new ArrayList<>();
    List<Long> spent = new ArrayList<>();
    List<Tried> tried = new ArrayList<>();
    for (Ending ending : endings) {
      long id = ending.claim().stepId();
      ids.add(id);
      tried.add(tried(ending, "done", null));
      if (ending.claim().cause() != null) {
        recovered.add(id);
      }
      if (ending.report().journal().spent()) {
        spent.add(id);
      }
    }
    sql.laterFor(ids, "delete from pending where step_id = any(?)");
    sql.writeAll(HISTORY, tried);
    problems.clearOfSteps(sql, recovered);
    JournalRows.discard(sql, spent);
  }

  private void requeue(Sql sql, List<Ending> endings) {
    List<Requeued> rows = new ArrayList<>();
    List<WakeUps.Waiter> waiters = new ArrayList<>();
    List<Long> recovered = new ArrayList<>();
    List<Tried> tried = new ArrayList<>();
    List<Claim> often = new ArrayList<>();
    List<ProblemStore.Raised> raised = new ArrayList<>();
    for (Ending ending : endings) {
      Claim claim = ending.claim();
      AttemptReport report = ending.report();
      Next next = Next.after(report.outcome());
      boolean waits = report.outcome() instanceof AttemptOutcome.Wait;
      boolean progressed =
          report.outcome() instanceof AttemptOutcome.Wait wait && wait.progressed();
      rows.add(
          new Requeued(
              claim.stepId(),
              next,
              waits ? claim.attempt() - 1 : claim.attempt(),
              waits && !progressed ? claim.crashes() : 0,
              next.cause == null && !progressed ? claim.cause() : next.cause,
              report.unclearAt()));
      if (next.signal != null) {
        waiters.add(new WakeUps.Waiter(claim.stepId(), next.signal));
      }
      if (progressed && claim.cause() != null) {
        recovered.add(claim.stepId());
      }
      if (!waits || !report.calls().equals(AttemptReport.NO_CALLS)) {
        tried.add(tried(ending, next.outcome, next.cause));
        if (waits || claim.attempt() > MOST_KEPT) {
          often.add(claim);
        }
      }
      if (next.cause != null && next.told) {
        raised.add(problem(sql, claim, next.cause, !next.state.equals("held")));
      }
      if (next.due != null) {
        wakeUps.announce(sql, claim.step());
      }
    }
    sql.writeAll(REQUEUE, rows);
    WakeUps.await(sql, waiters);
    problems.clearOfSteps(sql, recovered);
    problems.raise(sql, raised);
    sql.writeAll(HISTORY, tried);
    thin(sql, often);
  }

  private ProblemStore.Raised problem(Sql sql, Claim claim, String cause, boolean standing) {
    List<String> left = claim.undoing() ? undos.standing(sql, claim.runId()) : List.of();
    return ProblemStore.Raised.ofStep(
        claim.stepId(),
        claim.runId(),
        claim.flow(),
        claim.origin().label(),
        left.isEmpty()
            ? cause
            : "an undo is failing: " + cause + ". Left standing: " + String.join("; ", left),
        standing);
  }

  /**
   * Deletes all but the first and last attempts of these steps, so that a long failure cannot fill
   * the history.
   */
  private static void thin(Sql sql, List<Claim> claims) {
    List<Supplier<List<Long>>> histories = new ArrayList<>();
    for (Claim claim : claims) {
      histories.add(
          sql.soon(
              "select id from attempt where run_id = ? and step_id = ? order by id",
              row -> row.number("id"),
              claim.runId(),
              claim.stepId()));
    }
    sql.laterFor(
        histories.stream()
            .map(Supplier::get)
            .flatMap(
                ids -> ids.stream().limit(Math.max(0, ids.size() - LAST_KEPT)).skip(FIRST_KEPT))
            .toList(),
        "delete from attempt where id = any(?)");
  }

  private Tried tried(Ending ending, String outcome, @Nullable String cause) {
    Claim claim = ending.claim();
    AttemptReport report = ending.report();
    return new Tried(
        claim.runId(),
        claim.stepId(),
        claim.attempt(),
        report.startedAt(),
        clock.instant(),
        outcome,
        cause,
        report.calls());
  }

  /** The queue row that an unfinished attempt leaves, and the attempt's name in the history. */
  private record Next(
      String outcome,
      String state,
      @Nullable Instant due,
      @Nullable String signal,
      @Nullable String cause,
      boolean told) {
    static Next after(AttemptOutcome outcome) {
      if (outcome instanceof AttemptOutcome.Retry retry) {
        return new Next(
            "retry", "retrying", retry.at(), retry.signal(), retry.cause(), !retry.quiet());
      } else if (outcome instanceof AttemptOutcome.Wait wait) {
        return new Next("wait", "waiting", wait.until(), wait.signal(), wait.cause(), true);
      } else if (outcome instanceof AttemptOutcome.Held held) {
        return new Next("held", "held", null, null, held.cause(), true);
      }
      return new Next(
          "failed", "held", null, null, ((AttemptOutcome.Failed) outcome).cause(), false);
    }
  }
}
