package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * The undos of each run. An undo is stored before its step is tried, and is removed when the undo
 * has worked or the run is done.
 */
public final class UndoStack {
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

  /** The undo of one step. */
  record Entry(long runId, long stepId, long lineage, Undo undo) {}

  private static final SetWrite<Entry> PUSH =
      new Columns<Entry>("undo")
          .number("step_id", Entry::stepId)
          .asKey()
          .number("run_id", Entry::runId)
          .number("lineage", Entry::lineage)
          .text("name", entry -> entry.undo.step())
          .text("makes", entry -> entry.undo.makes())
          .upsert("tried_at = null");

  private final Clock clock;

  UndoStack(Clock clock) {
    this.clock = clock;
  }

  /** The newest undo of a run, with the variables that its step left. */
  record Top(long stepId, long lineage, String name, @Nullable String variables, Instant triedAt) {
    /**
     * Gives the undo's payload: the input of the step to undo, with the variables that the step
     * left, and with {@code triedAt} and {@code cancelledBy}.
     */
    Payload over(Sql sql, Payload input, @Nullable String cancelledBy) {
      ObjectNode all =
          variables == null ? object(input.variables()) : whole(sql, stepId, variables);
      all.put("triedAt", triedAt.toString());
      if (cancelledBy != null) {
        all.put("cancelledBy", cancelledBy);
      }
      // The undo must run even if its step was a join whose results were too large.
      Payload.Form form = input.form() == Payload.Form.OVERSIZED ? Payload.Form.NONE : input.form();
      return new Payload(
          form, input.contentType(), input.body(), new String(Json.bytes(all), UTF_8));
    }
  }

  /** Records undos, before their steps are tried. */
  void push(Sql sql, List<Entry> entries) {
    sql.writeAll(PUSH, entries);
  }

  /**
   * Merges the variables that an attempt has set, such as a new record's id, into those for the
   * undo.
   */
  public void learn(Sql sql, long stepId, String variables) {
    sql.first(
            "select variables from undo where step_id = ?",
            row -> requireNonNullElse(row.textOrNull("variables"), "{}"),
            stepId)
        .ifPresent(
            known ->
                sql.later(
                    "update undo set variables = ? where step_id = ?",
                    merged(sql, stepId, known, variables),
                    stepId));
  }

  /** Notes that an attempt of the step has ended now. */
  public void tried(Sql sql, long stepId) {
    sql.later("update undo set tried_at = ? where step_id = ?", clock.instant(), stepId);
  }

  /** Gives the new text for the undo's row. */
  private static String merged(Sql sql, long stepId, String inRow, String variables) {
    byte[] all = Json.bytes(whole(sql, stepId, inRow).setAll(object(variables)));
    JournalRows slices = JournalRows.ofUndo(stepId);
    if (all.length <= Slice.SIZE) {
      return new String(all, UTF_8);
    } else if (SlicedVariables.bytesOf(inRow) != all.length
        || !Arrays.equals(slices.body(sql, 0, all.length), all)) {
      slices.keepVariables(sql, all);
    }
    return SlicedVariables.inPlaceOf(all);
  }

  private static ObjectNode whole(Sql sql, long stepId, String inRow) {
    int size = SlicedVariables.bytesOf(inRow);
    return size == 0
        ? object(inRow)
        : (ObjectNode) Json.parse(JournalRows.ofUndo(stepId).body(sql, 0, size));
  }

  /** Drops the undo that has just worked, if any, and marks the next as started. */
  Optional<Top> next(Sql sql, long runId) {
    sql.update("delete from undo where run_id = ? and started", runId);
    Optional<Top> top =
        sql.first(
            "select undo.*, coalesce(lineage, step_id) as own_lineage from undo where run_id = ? order by step_id desc limit 1",
            row ->
                new Top(
                    row.number("step_id"),
                    row.number("own_lineage"),
                    row.text("name"),
                    row.textOrNull("variables"),
                    requireNonNullElse(row.timeOrNull("tried_at"), clock.instant())),
            runId);
    top.ifPresent(
        undo -> sql.update("update undo set started = true where step_id = ?", undo.stepId()));
    return top;
  }

  void clear(Sql sql, List<Long> runIds) {
    sql.laterFor(runIds, "delete from undo where run_id = any(?)");
  }

  /** What the run has made, or may have, and has not undone. */
  public List<String> standing(Sql sql, long runId) {
    return sql.list(
        "select makes, coalesce(undo.variables, step.variables) as known from undo"
            + " join step on id = step_id where undo.run_id = ? and makes <> '' order by step_id desc",
        row -> {
          JsonNode known = object(row.text("known"));
          return VARIABLE
              .matcher(row.text("makes"))
              .replaceAll(
                  name ->
                      Matcher.quoteReplacement(
                          known
                              .path(name.group(1))
                              .asText("")
                              .replaceAll("\\s+", " ")
                              .replaceFirst("^$", "(unknown)")));
        },
        runId);
  }

  private static ObjectNode object(String json) {
    return (ObjectNode) Json.parse(json.getBytes(UTF_8));
  }
}
