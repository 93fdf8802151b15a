package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.Ci;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** The largest files and tables pass through the default heap. */
class LargeFilesIT {
  private static final int RUNS = Ci.size(4, 1);
  private static final int ROWS = Ci.size(500_000, 50_000);
  private static final String DEFAULT_HEAP = "-Xmx256m";

  /** Leaves the room that a large mail takes at the same time. */
  private static final String LESS_HEAP = "-Xmx192m";

  private static final String DOWNLOAD =
      "- to: destination:crm?method=GET\n- to: read:attachments\n";
  private static final String INTO_VARIABLE =
      DOWNLOAD + "- setVariable: {name: file, jq: '.[0]'}\n- setBody: {constant: none}\n";

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver crm = world.own(new Receiver(Clock.systemUTC()));

  private JsonNode runsUntil(String state, String heap, int runs, String steps, String... more) {
    world.set("crm.url", crm.url());
    world.route("own.camel.yaml", route("durable:job?api=true", steps) + String.join("", more));
    Process process = world.start(heap);
    IntStream.range(0, runs)
        .forEach(n -> world.admin().post("/api/flows/job", "{\"n\":" + n + "}"));
    Supplier<JsonNode> found =
        () -> world.admin().get("/api/runs?flow=job&state=" + state).json().path("runs");
    world.awaitWhileAlive(process, () -> assertThat(found.get()).as(world::log).hasSize(runs));
    return found.get();
  }

  private List<Integer> sizesOfUploads(String heap, int runs, String steps, String... more) {
    runsUntil("done", heap, runs, steps, more);
    return crm.calls().stream()
        .filter(call -> call.method().equals("PUT"))
        .map(call -> call.body().length())
        .toList();
  }

  private void offerDownload(int bytes) {
    Answer file = new Answer(200, Map.of("Content-Type", "application/pdf"), "x".repeat(bytes));
    crm.answer(call -> call.method().equals("GET") ? file : Answer.status(200));
  }

  private static String upload(String file) {
    return route(
        "durable:upload",
        "- setBody: {jq: '{file: "
            + file
            + "}'}\n- setHeader: {name: Content-Type, constant: multipart/form-data}\n- to: destination:crm?method=PUT");
  }

  @Test
  void downloadsGoOnAsMultipartInALaterStep() {
    offerDownload(25 << 20);

    assertThat(sizesOfUploads(LESS_HEAP, RUNS, DOWNLOAD + "- to: durable:upload", upload(".[0]")))
        .hasSize(RUNS)
        .allMatch(size -> size > 25 << 20);
  }

  @Test
  void theLargestVariableCrossesAStepThatHasAnUndo() {
    offerDownload(11 << 20);

    assertThat(
            sizesOfUploads(
                LESS_HEAP,
                RUNS,
                "- to: durable:fetch",
                route("durable:fetch?undo=durable:remove", INTO_VARIABLE + "- to: durable:upload"),
                route("durable:remove", "- to: destination:crm?method=DELETE"),
                upload("variable(\"file\")")))
        .hasSize(RUNS)
        .allMatch(size -> size > 11 << 20);
  }

  @Test
  void aStepThatHandsOffMoreThanTheHeapHoldsIsHeld() {
    offerDownload(3 << 20);

    JsonNode held =
        runsUntil(
            "held",
            DEFAULT_HEAP,
            1,
            INTO_VARIABLE + "- split: {jq: '[range(100)]', steps: [to: 'durable:upload']}",
            upload("variable(\"file\")"));

    assertThat(held.toString()).contains("a third of the heap");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "xlsx"})
  void manyRowsBecomeAFile(String format) {
    assertThat(
            sizesOfUploads(
                DEFAULT_HEAP,
                1,
                "- to: sql:select x, concat('Customer number ', x) as name, x * 1.25 as total, 'Some Street 12, 12345 Town' as address from generate_series(1, "
                    + ROWS
                    + ") as t(x)?dataSource=#invoices\n- to: write:"
                    + format
                    + "\n- to: destination:crm?method=PUT"))
        .singleElement()
        .matches(size -> size > ROWS * 11);
  }
}
