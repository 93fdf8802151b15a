package waybill.operate.approval;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.db.Row;
import waybill.durable.queue.WakeUpKind;

/**
 * One question to one person.
 *
 * @param details a JSON object of labels and values, as the person is shown them
 * @param askedAt when it was put to this person
 * @param grantedAt when an operator last handed it over, if one has
 * @param state open, retired, approved or rejected
 * @param proof how the person who decided was identified
 */
public record ApprovalRequest(
    long id,
    long runId,
    long stepId,
    String token,
    String approver,
    String title,
    String details,
    Instant askedAt,
    @Nullable Instant grantedAt,
    String state,
    @Nullable Instant decidedAt,
    @Nullable String proof,
    @Nullable String comment) {

  /** The labels and values that the person is shown. */
  public ArrayNode rows() {
    ArrayNode rows = Json.array();
    Json.parse(details)
        .properties()
        .forEach(
            row ->
                rows.addObject()
                    .put("label", row.getKey())
                    .put("value", Json.shown(row.getValue())));
    return rows;
  }

  /** A line of the values that the title does not already show, such as an amount. */
  public String gist() {
    return Causes.line(
        rows().findValuesAsText("value").stream()
            .filter(value -> !title.contains(" " + value))
            .collect(joining(", ")));
  }

  /** Whether it has been taken from its approver, and there is no other. */
  public boolean isWithNobody() {
    return approver.equals(HandOvers.NOBODY);
  }

  /** The approver, as a page names them. */
  public String holder() {
    return isWithNobody() ? "nobody" : approver;
  }

  public boolean isOpen() {
    return state.equals("open");
  }

  /** The key of the signal that is sent when the question is decided or retired. */
  String signalKey() {
    return WakeUpKind.DECISION.reservedKey(id);
  }

  static ApprovalRequest from(Row row) {
    return new ApprovalRequest(
        row.number("id"),
        row.number("run_id"),
        row.number("asked_in"),
        row.text("token"),
        row.text("approver"),
        row.text("title"),
        row.text("details"),
        row.time("asked_at"),
        row.timeOrNull("granted_at"),
        row.text("state"),
        row.timeOrNull("decided_at"),
        row.textOrNull("proof"),
        row.textOrNull("remark"));
  }

  @Override
  public String toString() {
    return "ask " + id;
  }
}
