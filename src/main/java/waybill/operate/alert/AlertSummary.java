package waybill.operate.alert;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.db.Sql;
import waybill.durable.queue.ProblemStore;
import waybill.durable.queue.Turns;

/** The body of an alert event: totals by cause, and as many problems by name as a mail can hold. */
final class AlertSummary {
  /** The most problems that each section of an alert lists. */
  static final int MOST_LINES = 500;

  private static final int WAITING_LINES_A_CAUSE = 50;

  private final ObjectNode event = Json.object();
  private final ArrayNode causes = event.putArray("causes");
  private final List<ObjectNode> lines = new ArrayList<>();

  private AlertSummary() {}

  /** Builds the event for the alert run, whose problems have just been marked as told. */
  static ObjectNode of(Sql sql, long alertRun, String kind) {
    AlertSummary summary = new AlertSummary();
    int held = summary.add(sql, new ProblemStore.Section(false, alertRun), MOST_LINES);
    int waiting = summary.add(sql, new ProblemStore.Section(true, alertRun), WAITING_LINES_A_CAUSE);
    summary.lines.sort(
        Comparator.comparing((ObjectNode line) -> line.path("cause").asText())
            .thenComparing(line -> line.path("id").asText()));
    summary
        .event
        .put("kind", kind)
        .put("held", held)
        .put("waiting", waiting)
        .put("unlisted", held + waiting - summary.lines.size())
        .putArray("problems")
        .addAll(summary.lines);
    return summary.event;
  }

  /** Adds the section's causes and examples, and returns the number of its problems. */
  private int add(Sql sql, ProblemStore.Section section, int linesACause) {
    boolean held = !section.standing();
    List<ProblemStore.CauseCount> counts = section.causes(sql, MOST_LINES);
    counts.forEach(
        each ->
            causes
                .addObject()
                .put("cause", each.cause())
                .put("held", held)
                .put("count", each.count()));
    List<ProblemStore.Problem> examples = section.examples(sql, counts, linesACause, MOST_LINES);
    Map<Long, Long> behind =
        Turns.waitingBehind(sql, examples.stream().map(ProblemStore.Problem::runId));
    for (ProblemStore.Problem problem : examples) {
      Long waiting = behind.get(problem.runId());
      String cause =
          waiting == null
              ? problem.cause()
              : problem.cause() + " (" + Plural.of(waiting, "run") + " waiting behind it)";
      ObjectNode line =
          Json.object().put("id", problem.label()).put("cause", cause).put("held", held);
      lines.add(
          problem.runId() == 0
              ? line
              : line.put("run", problem.runId())
                  .put("title", problem.title())
                  .put("sender", problem.sender()));
    }
    return section.count(sql);
  }
}
