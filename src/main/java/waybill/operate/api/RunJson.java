package waybill.operate.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.history.History;
import waybill.durable.queue.CollectedItem;
import waybill.durable.queue.Turns;
import waybill.durable.queue.UnknownCall;

/** Runs as the API shows them. */
public final class RunJson {
  private RunJson() {}

  public static ObjectNode of(History.Run run) {
    return Json.object()
        .put("id", run.id())
        .put("flow", run.flow())
        .put("key", run.origin().key())
        .put("label", run.origin().label())
        .put("title", run.title())
        .put("outcome", run.outcome())
        .put("state", run.state())
        .put("cause", run.cause())
        .put("caller", run.origin().caller())
        .put("sender", run.origin().sender())
        .put("subject", run.origin().subject())
        .put("createdAt", time(run.createdAt()))
        .put("endedAt", time(run.endedAt()));
  }

  static void addDetail(ObjectNode run, List<History.Step> steps, List<History.Try> attempts) {
    Map<Long, String> names = new HashMap<>();
    ArrayNode stepList = run.putArray("steps");
    for (History.Step step : steps) {
      names.put(step.id(), step.name());
      stepList
          .addObject()
          .put("step", step.name())
          .put("state", step.state())
          .put("dueAt", time(step.dueAt()))
          .put("waitsFor", step.waitsFor())
          .put("cause", step.cause());
    }
    ArrayNode attemptList = run.putArray("attempts");
    for (History.Try attempt : attempts) {
      attemptList
          .addObject()
          .put("step", names.get(attempt.stepId()))
          .put("number", attempt.number())
          .put("startedAt", time(attempt.startedAt()))
          .put("endedAt", time(attempt.endedAt()))
          .put("outcome", attempt.outcome())
          .put("cause", attempt.cause())
          .set("calls", Json.parse(attempt.calls()));
    }
  }

  /**
   * Adds the run's links to other runs: what it has started or was started by, who waits behind it,
   * and its batches.
   */
  public static ObjectNode addLinks(Sql sql, ObjectNode run, long id) {
    run.set("batches", Json.of(CollectedItem.batchesOf(sql, id)));
    run.set("collectedFrom", Json.of(CollectedItem.sourcesOf(sql, id)));
    return run.put("waitingItems", CollectedItem.waitingOf(sql, id))
        .put("waitingBehind", Turns.waitingBehind(sql, Stream.of(id)).getOrDefault(id, 0L))
        .put("startedBy", History.startedBy(sql, id).orElse(null))
        .put("startedRuns", History.startedRuns(sql, id));
  }

  public static void addUnknownCalls(ObjectNode run, List<UnknownCall> calls) {
    ArrayNode list = run.putArray("unknownCalls");
    calls.forEach(
        call ->
            list.addObject()
                .put("id", call.id())
                .put("run", call.runId())
                .put("step", call.step())
                .put("call", call.description())
                .put("arrived", call.arrived())
                .put("body", call.body())
                .put("unsent", call.unsent()));
  }

  private static @Nullable String time(@Nullable Instant time) {
    return time == null ? null : time.toString();
  }
}
