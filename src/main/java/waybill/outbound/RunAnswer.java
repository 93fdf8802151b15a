package waybill.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import waybill.durable.Json;
import waybill.store.History;
import waybill.store.Payload;
import waybill.store.Sql;

/** What a caller is told of a run that has ended, by poll or by callback. */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record RunAnswer(String state, int status, String contentType, byte[] body) {
  public static RunAnswer of(Sql sql, History history, long runId) {
    History.Run run = history.run(sql, runId).orElseThrow();
    if (run.state().equals("done")) {
      Payload result = history.result(sql, runId).orElse(Payload.json("{}")); // purged, but done
      return new RunAnswer(
          run.state(),
          200,
          requireNonNullElse(result.contentType(), "text/plain; charset=utf-8"),
          result.body());
    }
    // Never 408, 429 or 5xx, which make Power Automate ask again.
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
