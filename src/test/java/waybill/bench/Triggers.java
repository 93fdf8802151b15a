package waybill.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import waybill.base.Json;
import waybill.testing.Manual;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

/** The parts of the benchmark that measure signals and a paged sync, on the manual's examples. */
final class Triggers {
  private static final int PAGE = 100;

  private Triggers() {}

  /** From a signal's request to the call that follows the wait, and the idle minute after. */
  static void signals() throws IOException, InterruptedException {
    for (boolean million : List.of(false, true)) {
      try (Benchmark bench = new Benchmark()) {
        Packaged world = bench.world;
        Receiver shop = world.own(new Receiver(Clock.systemUTC()));
        world.set("shop.url", shop.url());
        world.route("ship.camel.yaml", Manual.example("routes.md", "ship"));
        if (million) {
          bench.storeMillion(
              "ship",
              "ship",
              "insert into pending (step_id, run_id, name, state, due_at) select x, x, 'ship', 'waiting', dateadd(day, 3, now())",
              "insert into waiter select x, 'signal:paid-' || x",
              "insert into signal_cursor select x, 'paid-' || x, 0");
        }
        Process process = world.start("-Xmx128m");
        List<Double> millis = new ArrayList<>();
        for (int n = 0; n < 25; n++) {
          String order = n * 40_000 + "a";
          world.admin().post("/api/flows/ship", "{\"order\": \"" + order + "\"}");
          Thread.sleep(200);
          Instant sent = Instant.now();
          world.admin().post("/api/signals/paid-" + order, "{}");
          int before = n;
          eventually(() -> assertThat(shop.calls()).hasSizeGreaterThan(before));
          millis.add(1000 * Benchmark.seconds(sent, shop.calls().get(n).at()));
        }
        System.out.printf(
            "Signal to the next call, %s waiting: median %.0f ms%n",
            million ? "a million" : "no others", Benchmark.median(millis));
        bench.rest(process);
      }
    }
  }

  /** Each item of a paged list gets a run, which makes one call. */
  static void sync() throws IOException {
    for (int items : List.of(10_000, 100_000)) {
      try (Benchmark bench = new Benchmark()) {
        Packaged world = bench.world;
        Receiver service = world.own(new Receiver(Clock.systemUTC()));
        service.answer(
            call ->
                call.method().equals("GET")
                    ? page(Integer.parseInt(call.form().getOrDefault("from", "0")), items)
                    : service.normally(call));
        world.set("crm.url", service.url(), "shop.url", service.url());
        world.route("sync.camel.yaml", Manual.example("routes.md", "sync"));
        Instant launched = Instant.now();
        Process process = world.start("-Xmx128m");
        Upkeep.awaitMetric(
            world, "waybill_ended_runs_total{flow=\"copy\",state=\"done\"} " + items);
        System.out.printf(
            "A sync of %d items: %.0f s; peak %d MB%n",
            items,
            Benchmark.seconds(launched, Instant.now()),
            Benchmark.megabytes(process, "VmHWM"));
      }
    }
  }

  private static Receiver.Answer page(int from, int items) {
    ObjectNode page =
        Json.object().put("next", from + PAGE < items ? "/items?from=" + (from + PAGE) : null);
    ArrayNode list = page.putArray("items");
    IntStream.range(from, from + PAGE)
        .forEach(id -> list.addObject().put("id", id).put("name", "Item " + id));
    return Receiver.Answer.json(200, page);
  }
}
