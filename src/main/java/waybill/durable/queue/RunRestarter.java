package waybill.durable.queue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.Sql;

/** Starts an unfinished run again from its first step, under the same key. */
public record RunRestarter(Store store) {
  /**
   * Gives the reason why the run cannot be restarted, in a person's words. There is none if the run
   * is stuck and has had no effect.
   */
  public Optional<String> whyNot(Sql sql, long id) {
    List<PendingStep> steps = PendingStep.of(sql, id);
    if (!sql.exists("select 1 from run where id = ? and state = 'active'", id)) {
      return Optional.of("it has ended, or is being stopped");
    } else if (steps.stream().anyMatch(PendingStep::isRunning)) {
      return Optional.of("an attempt is under way");
    } else if (steps.stream().anyMatch(step -> step.cause() == null)) {
      return Optional.of("a step of it is going on as planned");
    } else if (sql.exists("select 1 from undo where run_id = ?", id)) {
      return Optional.of("it may have made something that only a cancel undoes");
    }
    boolean effects =
        steps.stream().anyMatch(step -> new JournalRows(step.stepId()).hasEffects(sql))
            // Among several steps of one name, a kept key could go to the wrong one.
            || (steps.size() > 1
                && steps.stream().anyMatch(step -> KeptKey.anyIn(sql, step.stepId())))
            || sql.exists(
                "select 1 from attempt where run_id = ? and calls <> '[]' and step_id in"
                    + " (select step_id from attempt where run_id = ? and outcome = 'done')",
                id,
                id);
    return effects
        ? Optional.of("it has made a call that starting again could repeat")
        : Optional.empty();
  }

  /** Whether the run goes on from another input than the one that it was accepted with. */
  public boolean isCorrected(Sql sql, long id) {
    Optional<Input> original = findInput(sql, id, false);
    Optional<Input> newest = findInput(sql, id, true);
    return !original.equals(newest)
        && (original.orElseThrow().size() != newest.orElseThrow().size()
            || !Arrays.equals(
                input(sql, id, false).orElseThrow().body(),
                input(sql, id, true).orElseThrow().body()));
  }

  /**
   * Gives the corrected input the variables of the original, and the variable {@code corrected}.
   */
  public static Payload asCorrection(Payload corrected, Payload original) {
    return corrected.withVariables(
        Json.text(((ObjectNode) Json.parse(original.variables())).put("corrected", true)));
  }

  /**
   * Whether a service may have taken a call under its key without Waybill getting its answer. It
   * would ignore other values under that key. A gateway's error is no answer of the service.
   */
  public boolean hasLostReply(Sql sql, long id) {
    List<JsonNode> attempts =
        sql.list(
            "select calls from attempt where run_id = ? and step_id in (select step_id"
                + PendingStep.OF_RUN
                + "? and unclear_at is not null)",
            row -> Json.parse(row.text("calls")),
            id,
            id);
    // An attempt that was cut off has no calls, and of very many attempts not all are kept.
    return attempts.stream().anyMatch(calls -> !calls.isEmpty())
        && (attempts.size() >= AttemptRecorder.MOST_KEPT
            || attempts.stream()
                .anyMatch(
                    calls ->
                        calls.isEmpty()
                            || calls
                                .valueStream()
                                .anyMatch(
                                    call ->
                                        Set.of(0, 502, 504)
                                            .contains(call.at("/response/status").asInt()))));
  }

  /** A stored input, before its body is read. */
  public record Input(long stepId, @Nullable String contentType, int size) {}

  /** The input that the run was accepted with, or its newest correction. None once it is purged. */
  public Optional<Input> findInput(Sql sql, long id, boolean newest) {
    return sql.first(
        "select step.id, content_type, body_size from step join run on run.id = run_id where run_id = ? and name = flow order by step.id "
            + (newest ? "desc" : "asc")
            + " limit 1",
        row -> new Input(row.number("id"), row.textOrNull("content_type"), row.count("body_size")),
        id);
  }

  /** Like {@link #findInput}, but gives the payload with its body. */
  public Optional<Payload> input(Sql sql, long id, boolean newest) {
    return findInput(sql, id, newest).map(input -> store.steps().payload(sql, input.stepId()));
  }

  /**
   * Restarts the run with the corrected input, or with the original if that is null. Gives false if
   * {@link #whyNot} has a reason against it.
   */
  public boolean restart(Sql sql, long id, @Nullable Payload corrected) {
    String flow = store.runs().lock(sql, id).orElseThrow().flow();
    Optional<Payload> original = input(sql, id, false);
    if (original.isEmpty()
        || whyNot(sql, id).isPresent()
        || (corrected != null && hasLostReply(sql, id))) {
      return false;
    }
    for (PendingStep step : PendingStep.of(sql, id)) {
      KeptKey.keep(sql, id, step.stepId());
      step.drop(sql);
    }
    if (PendingStep.anyOf(sql, id)) {
      throw new DatabaseException("another node began an attempt just now");
    }
    store.problems().clearSteps(sql, id);
    SentSignals.rewind(sql, id);
    Payload input = corrected == null ? original.get() : asCorrection(corrected, original.get());
    // A service may have refused the first input, and would refuse another under the same key.
    long lineage = -sql.count("select count(*) as n from step where run_id = ?", id);
    store.steps().add(sql, id, new NewStep(flow, input).withLineage(lineage), false);
    return true;
  }
}
