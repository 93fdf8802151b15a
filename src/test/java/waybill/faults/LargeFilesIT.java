package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.Ci;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** The largest files and tables pass through the default heap. */
class LargeFilesIT {
  private static final int RUNS = Ci.size(4, 1);
  private static final int ROWS = Ci.size(500_000, 50_000);

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver crm = world.own(new Receiver(Clock.systemUTC()));

  private List<Integer> sizesOfUploads(int runs, String steps, String... more) {
    world.set("crm.url", crm.url());
    world.route(
        "own.camel.yaml", OwnRoutes.route("durable:job?api=true", steps) + String.join("", more));
    world.start("-Xmx256m");
    IntStream.range(0, runs)
        .forEach(n -> world.admin().post("/api/flows/job", "{\"n\":" + n + "}"));
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?flow=job&state=done").json().path("runs"))
                .as(world::log)
                .hasSize(runs));
    return crm.calls().stream()
        .filter(call -> call.method().equals("PUT"))
        .map(call -> call.body().length())
        .toList();
  }

  @Test
  void downloadsGoOnAsMultipartInALaterStep() {
    String file = "x".repeat(25 << 20);
    crm.answer(
        call ->
            call.method().equals("GET")
                ? new Answer(200, Map.of("Content-Type", "application/pdf"), file)
                : Answer.status(200));

    assertThat(
            sizesOfUploads(
                RUNS,
                "- to: destination:crm?method=GET\n- to: read:attachments\n- to: durable:upload",
                OwnRoutes.route(
                    "durable:upload",
                    "- setBody: {jq: '{file: .[0]}'}\n- setHeader: {name: Content-Type, constant: multipart/form-data}\n- to: destination:crm?method=PUT")))
        .hasSize(RUNS)
        .allMatch(size -> size > file.length());
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "xlsx"})
  void manyRowsBecomeAFile(String format) {
    assertThat(
            sizesOfUploads(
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
