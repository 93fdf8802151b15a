package waybill.operate.console;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import waybill.base.Plural;
import waybill.durable.history.History;
import waybill.durable.queue.AttemptReport;
import waybill.durable.queue.WakeUpKind;
import waybill.operate.approval.ApprovalRequest;

/**
 * What has happened to a run, what happens next, and which action helps.
 *
 * @param help the kind of action that helps; the run's page has advice for each kind
 */
record RunSituation(String happened, List<String> next, Help help) {
  private static final int MOST_WAITS = 5;

  enum Help {
    NONE,
    /** Say whether a call has arrived. */
    DECIDE,
    /** Let a mail in that was held unread. */
    ADMIT,
    /** Correct the input, which the first step could not take. */
    CORRECT,
    /** Have the sender send another file, since the first step could not read this one. */
    RESEND,
    /** Put right what the cause names, and try again. */
    MEND,
    /** Retry now, instead of waiting for the next attempt. */
    RETRY,
    RESUME
  }

  /**
   * What is known of a run.
   *
   * @param stopping whether the run is being cancelled or undone
   * @param asks the run's open questions
   * @param loaded the names of the steps that a loaded route consumes
   */
  record Facts(
      History.Run run,
      List<History.Step> steps,
      List<History.Try> attempts,
      boolean stopping,
      boolean paused,
      boolean unknownCall,
      boolean correctable,
      boolean readsFile,
      List<ApprovalRequest> asks,
      Set<String> loaded) {}

  static RunSituation of(Facts facts, Function<Instant, String> time) {
    History.Run run = facts.run();
    if (run.endedAt() != null) {
      return new RunSituation(
          ending(run),
          List.of(
              facts.steps().isEmpty()
                  ? "Nothing. Its content has been purged or erased, and only its key is kept."
                  : "Nothing."),
          Help.NONE);
    }
    List<History.Step> open =
        facts.steps().stream().filter(step -> !step.state().equals("ended")).toList();
    Optional<History.Step> troubled =
        open.stream()
            .filter(step -> step.cause() != null)
            .min(Comparator.comparing(step -> !step.state().equals("held")));
    String happened =
        (facts.stopping() ? "This run is being stopped: " + sentence(run.cause()) + " " : "")
            + troubled.map(RunSituation::trouble).orElse(facts.stopping() ? "" : progress(facts));
    List<String> next = new ArrayList<>();
    if (facts.paused()) {
      next.add("The flow " + run.flow() + " is paused. No step is tried until it is resumed.");
    }
    open.stream()
        .flatMap(step -> next(step, facts, time).stream())
        .distinct()
        .limit(MOST_WAITS)
        .forEach(next::add);
    Help help = troubled.map(step -> help(step, facts)).orElse(Help.NONE);
    return new RunSituation(
        happened.strip(),
        next,
        facts.paused() && (help == Help.NONE || help == Help.RETRY) ? Help.RESUME : help);
  }

  private static String ending(History.Run run) {
    String cause = requireNonNullElse(run.cause(), "");
    if (cause.startsWith("cancelled by")) {
      return "This run was " + sentence(cause);
    }
    String start =
        switch (run.state()) {
          case "done" -> "This run is done";
          case "failed" -> "This run has failed for good";
          default -> "This run was cancelled";
        };
    String detail = run.state().equals("done") ? requireNonNullElse(run.outcome(), "") : cause;
    return detail.isEmpty() ? start + "." : start + ": " + sentence(detail);
  }

  private static String trouble(History.Step step) {
    return (step.undoing() ? "The undo " : "The step ")
        + step.name()
        + (step.state().equals("held") ? " is held: " : " has failed: ")
        + sentence(step.cause());
  }

  private static String progress(Facts facts) {
    long done = facts.steps().stream().filter(step -> step.state().equals("ended")).count();
    return "Waybill has accepted this run"
        + (done == 0 ? "." : ", and has been through " + Plural.of(done, "step") + ".");
  }

  private static List<String> next(History.Step step, Facts facts, Function<Instant, String> time) {
    Instant due = step.dueAt();
    String until = due == null ? "." : ", until " + time.apply(due) + ".";
    if (step.state().equals("held")) {
      return List.of("Nothing happens to the step " + step.name() + " until a person acts.");
    } else if (!facts.loaded().contains(step.name())) {
      return List.of(
          "No loaded route starts from the step " + step.name() + ". It waits until one does.");
    } else if (step.state().equals("running")) {
      return List.of("The step " + step.name() + " is being tried right now.");
    } else if (WakeUpKind.DECISION.isDescribedAs(step.waitsFor()) && !facts.asks().isEmpty()) {
      return facts.asks().stream()
          .map(
              ask ->
                  ask.isWithNobody()
                      ? "Nobody has this request. Hand it over, or change the rules."
                      : "It waits for the decision of " + ask.approver() + until)
          .toList();
    } else if (step.waitsFor() != null) {
      return WakeUpKind.RESUME.isDescribedAs(step.waitsFor())
          ? List.of()
          : List.of("It waits for " + step.waitsFor() + until);
    } else if (facts.paused()) {
      return List.of();
    } else if (due == null) {
      return List.of(
          "The step "
              + step.name()
              + " waits for its turn at a destination that is down or has a rate limit. It goes on by itself.");
    }
    return List.of(
        "The step "
            + step.name()
            + (step.cause() == null ? " is due at " : " is tried again at ")
            + time.apply(due)
            + ".");
  }

  private static Help help(History.Step step, Facts facts) {
    if (facts.unknownCall()) {
      return Help.DECIDE;
    } else if (!step.state().equals("held")) {
      return step.state().equals("retrying") ? Help.RETRY : Help.NONE;
    }
    List<History.Try> own =
        facts.attempts().stream().filter(attempt -> attempt.stepId() == step.id()).toList();
    if (facts.attempts().isEmpty()) {
      return Help.ADMIT;
    }
    boolean onInput =
        step.name().equals(facts.run().flow())
            && own.stream().allMatch(attempt -> attempt.calls().equals(AttemptReport.NO_CALLS));
    if (onInput && facts.readsFile()) {
      return Help.RESEND;
    }
    return onInput && facts.correctable() ? Help.CORRECT : Help.MEND;
  }

  private static String sentence(@Nullable String text) {
    return requireNonNullElse(text, "").replaceFirst("(?<![.?!])$", ".");
  }
}
