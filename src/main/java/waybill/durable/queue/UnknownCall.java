package waybill.durable.queue;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * A call that may or may not have arrived. Its step is held until a person says which.
 *
 * @param arrived a person has said so, but the route cannot go on with the reply that they gave
 * @param unsent the call has not been sent, but an earlier call of its step may have done its work
 * @param body the beginning of what it sends, secrets removed
 */
public record UnknownCall(
    long runId,
    long stepId,
    String step,
    int ordinal,
    String description,
    boolean arrived,
    boolean unsent,
    String body) {
  /** The field of a journal entry's answer that has {@code unsent} and {@code body}. */
  public static final String QUESTION = "question";

  private static final Pattern AT_DESTINATION = Pattern.compile("[A-Z]+ \\S+ at (\\S+)");

  /** How the journal describes a call to a destination. */
  public static String describe(String method, String url, String destination) {
    return method + " " + url + " at " + destination;
  }

  /** The calls that the run's steps ask about. A step asks about one at a time. */
  public static List<UnknownCall> of(Sql sql, long runId) {
    return sql.list(
        "select step.run_id, step.id, step.name, ordinal, description, decision, answer from step left join pending on pending.step_id = step.id"
            + " left join journal on journal.step_id = step.id"
            + " where step.run_id = ? and pending.state = 'held' and journal.state = 'asked' order by step.id, ordinal",
        UnknownCall::from,
        runId);
  }

  /**
   * The calls of all held steps by their destination, with those that a step has yet to ask about.
   */
  public static Map<String, List<UnknownCall>> byDestination(Sql sql) {
    return held(sql, "true").stream()
        .filter(call -> !call.arrived && !call.unsent && !call.destination().isEmpty())
        .collect(groupingBy(UnknownCall::destination));
  }

  /** The calls of these runs' held steps, with those that a step has yet to ask about. */
  static List<UnknownCall> ofAll(Sql sql, Stream<Long> runIds) {
    return held(sql, "step.run_id = any(?)", Sql.ids(runIds));
  }

  private static List<UnknownCall> held(Sql sql, String condition, Object... values) {
    return sql.list(
        "select step.run_id, step.id, step.name, ordinal, description, decision, answer from pending left join step on step.id = pending.step_id"
            + " left join journal on journal.step_id = pending.step_id"
            + " where pending.state = 'held' and journal.state in ('asked', 'unknown') and "
            + condition
            + " order by step.id, ordinal",
        UnknownCall::from,
        values);
  }

  private static UnknownCall from(Row row) {
    JsonNode question =
        Json.parse(requireNonNullElse(row.textOrNull("answer"), "{}")).path(QUESTION);
    return new UnknownCall(
        row.number("run_id"),
        row.number("id"),
        row.text("name"),
        row.count("ordinal"),
        row.text("description"),
        JournalEntry.Decision.ARRIVED.name().equals(row.textOrNull("decision")),
        question.path("unsent").asBoolean(),
        question.path("body").asText());
  }

  private String destination() {
    Matcher named = AT_DESTINATION.matcher(description);
    return named.matches() ? named.group(1) : "";
  }

  /** What the API and the console know the call by. */
  public String id() {
    return stepId + "-" + ordinal;
  }

  /**
   * Records the decision.
   *
   * @param reply for a call that arrived: the body that its route goes on with, if it is not empty
   */
  void decide(Sql sql, JournalEntry.Decision decision, byte[] reply) {
    boolean arrived = decision == JournalEntry.Decision.ARRIVED;
    sql.update(
        "update journal set state = ?, decision = ?, attempt = 0 where step_id = ? and ordinal = ?",
        (arrived ? JournalEntry.State.DONE : JournalEntry.State.NO_EFFECT).stored(),
        decision.name(),
        stepId,
        ordinal);
    if (arrived && reply.length > 0) {
      new JournalRows(stepId).replaceBody(sql, ordinal, reply);
    }
  }
}
