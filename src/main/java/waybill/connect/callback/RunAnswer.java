package waybill.connect.callback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.history.History;
import waybill.durable.queue.Payload;

/** What a caller is told of a run that has ended, by poll or by callback. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record RunAnswer(String state, int status, String contentType, byte[] body) {
  public static RunAnswer of(Sql sql, long runId) {
    History.Run run = History.run(sql, runId).orElseThrow();
    if (run.state().equals("done")) {
      Payload result = History.result(sql, runId).orElse(Payload.json("{}")); // purged, but done
      return new RunAnswer(
          run.state(),
          200,
          requireNonNullElse(result.contentType(), "text/plain; charset=utf-8"),
          result.body());
    }
    // Never answer 408, 429 or 5xx, because Power Automate would then ask again.
    boolean cancelled = run.state().equals("cancelled");
    int status = cancelled ? 410 : 422;
    JsonNode problem =
        Json.object()
            .put("title", cancelled ? "The run was cancelled" : "The run failed")
            .put("status", status)
            .put("detail", run.cause());
    return new RunAnswer(
        run.state(), status, "application/problem+json", Json.text(problem).getBytes(UTF_8));
  }
}
