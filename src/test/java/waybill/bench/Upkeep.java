package waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.h2.mvstore.MVStoreTool;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.testing.Http;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Session;
import waybill.testing.Sheets;
import waybill.testing.Vendor;

/**
 * The parts of the benchmark that measure work on many stored runs, and the size of the H2 file.
 */
final class Upkeep {
  private static final int MANY = Integer.getInteger("many", 20_000);
  private static final int PAGE = 2000;

  private Upkeep() {}

  /** The console's retry of all that match, with its list, on held mails. */
  static void retry() throws IOException {
    for (int mails : List.of(MANY / 10, MANY)) {
      try (Benchmark bench = new Benchmark()) {
        for (int n = 0; n < mails; n++) {
          bench.dovecot.deliver("n" + n, "{oops");
        }
        bench.world.start();
        awaitMetric(bench.world, "waybill_unfinished_runs{flow=\"lead\",state=\"held\"} " + mails);
        Session session = Session.of(bench.world);
        Instant start = Instant.now();
        Http.Got answer = session.applyToAll("RETRY", "flow=lead&state=held");
        System.out.printf(
            "Retry of %d held runs: %.1f s%n", mails, Benchmark.seconds(start, Instant.now()));
        String notice = answer.header("Set-Cookie").replaceFirst("[^=]*=([^;]*).*", "$1");
        assertThat(new String(Base64.getUrlDecoder().decode(notice), UTF_8))
            .contains("Retried: " + Plural.of(mails, "run"));
      }
    }
  }

  /** Sixteen callers post invoices, which then wait for their approver. */
  static void invoices(Benchmark bench) throws IOException {
    Packaged world = bench.world;
    Vendor vendor = world.own(new Vendor(Clock.systemUTC(), MANY, Duration.ofSeconds(1)));
    world.set(
        "vendor.url", vendor.url(), "vendor.rate-limit", "1000/1s", "public-url", world.url());
    world.start();
    Http admin = world.admin();
    admin.send(
        "PUT",
        "/api/approval-rules",
        "[{'currency':'EUR','upTo':100,'approver':'a@example.com','escalateTo':'b@example.com'}]");
    ExecutorService callers = Executors.newFixedThreadPool(16);
    world.own(callers::shutdownNow);
    for (int done = 0; done < MANY; done += PAGE) {
      Instant start = Instant.now();
      IntStream.range(done, done + PAGE)
          .mapToObj(n -> "{'invoice':'I" + n + "','vendor':'V','amount':5,'currency':'EUR'}")
          .map(
              invoice ->
                  CompletableFuture.supplyAsync(
                      () -> admin.post("/api/flows/invoice-approval", invoice), callers))
          .toList()
          .forEach(
              answer ->
                  assertThat(answer.join().status())
                      .as(() -> answer.join().body() + world.log())
                      .isEqualTo(202));
      int total = done + PAGE;
      awaitMetric(world, "waybill_attempts_total{outcome=\"wait\",step=\"invoice-ask\"} " + total);
      System.out.printf(
          "%d invoices: the last %d at %.0f/s; %.1f KB of file each%n",
          total,
          PAGE,
          PAGE / Benchmark.seconds(start, Instant.now()),
          bench.fileSize() / 1024.0 / total);
    }
  }

  /** A workbook of 10,000 leads in the default heap, until its sender has the summary. */
  static void sheet(Benchmark bench) throws IOException {
    Packaged world = bench.world;

    world.set(
        "lead.sheet-subject", "Fair", "lead.replies", "all", "imap.allowed-senders", "example.org");
    String rows =
        Sheets.row(1, "First name", "Last name", "Phone", "Company")
            + IntStream.rangeClosed(2, 10_001)
                .mapToObj(n -> Sheets.row(n, "Ann", "No. " + n, "555 0100", "Example Inc"))
                .collect(joining());
    bench.dovecot.store(Sheets.mail("fair", "Fair", "", "leads.xlsx", Sheets.workbook("0", rows)));
    Instant launched = Instant.now();
    Process process = world.start();
    eventually(() -> assertThat(world.flowfinity.calls()).isNotEmpty());
    Instant urgent = Instant.now();
    world.admin().post("/api/flows/lead", "{'Last':'Urgent'}");
    eventually(() -> assertThat(world.mail.sentTo("sender@example.org")).isNotEmpty());
    System.out.printf(
        "A lead behind that sheet: %.1f s%n",
        Benchmark.seconds(
            urgent,
            world.flowfinity.calls().stream()
                .filter(call -> call.body().contains("Urgent"))
                .findAny()
                .orElseThrow()
                .at()));
    System.out.printf(
        "A sheet of %d records: summary after %.0f s; peak %d MB%n",
        world.flowfinity.records().size(),
        Benchmark.seconds(launched, Instant.now()),
        Benchmark.megabytes(process, "VmHWM"));
  }

  /** One run whose 10,000 branches each read 10 KB, and the largest that the file gets. */
  static void join(Benchmark bench) throws IOException {
    Packaged world = bench.world;
    Receiver service = world.own(new Receiver(Clock.systemUTC()));
    service.answer(
        call -> Receiver.Answer.json(200, Json.object().put("text", "x".repeat(10_000))));
    world.set("crm.url", service.url());
    world.route(
        "join.camel.yaml",
        """
        - from:
            uri: durable:all?api=true
            steps:
              - split: {jq: "[range(10000)]", steps: [to: "durable:one"]}
              - to: durable:sum?join=true
        - from: {uri: "durable:one", steps: [to: "destination:crm?method=GET"]}
        - from: {uri: "durable:sum", steps: [setBody: {jq: length}]}
        """);
    world.start();
    Instant start = Instant.now();
    world.admin().post("/api/flows/all", "{}");
    AtomicLong largest = new AtomicLong();
    eventually(
        () -> {
          largest.accumulateAndGet(bench.fileSize(), Math::max);
          assertThat(world.admin().get("/q/metrics").body()).contains("step=\"sum\"} 1.0");
        });
    System.out.printf(
        "A join of 10,000 results, 100 MB in all: %.0f s; file %d MB at most%n",
        Benchmark.seconds(start, Instant.now()), largest.get() >> 20);
  }

  /** The file a minute after an outage has ended, and a minute after its history was purged. */
  static void file(Benchmark bench) throws IOException, InterruptedException {
    Packaged world = bench.world;
    world.set("retry.first-delay", "2s", "retry.max-delay", "5s");
    for (int n = 0; n < MANY; n++) {
      bench.dovecot.deliver("n" + n);
    }
    world.flowfinity.answer(call -> Receiver.Answer.status(503));
    world.start();
    Thread.sleep(60_000);
    world.flowfinity.recover();
    awaitMetric(world, "waybill_ended_runs_total{flow=\"lead\",state=\"done\"} " + MANY);
    compareWithLiveData(bench, "an outage");

    world.set("retention", "1s");
    world.start();
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs/" + (MANY - 1)).json().path("attempts"))
                .isEmpty());
    compareWithLiveData(bench, "a purge");
  }

  /** The live data is what H2 writes into a new file. */
  private static void compareWithLiveData(Benchmark bench, String after)
      throws IOException, InterruptedException {
    Thread.sleep(60_000);
    bench.world.stop();
    Path packed = bench.world.folder.resolve("packed.mv.db");
    Files.copy(bench.world.folder.resolve("data/waybill.mv.db"), packed);
    MVStoreTool.compact(packed.toString(), false);
    System.out.printf(
        "A minute after %s: file %d MB, %.1f times its live data of %d bytes a lead%n",
        after,
        bench.fileSize() >> 20,
        bench.fileSize() / (double) Files.size(packed),
        Files.size(packed) / MANY);
    Files.delete(packed);
  }

  /** Asks seldom, since the metrics count every unfinished run. */
  static void awaitMetric(Packaged world, String line) {
    eventually(
        () -> {
          Thread.sleep(500);
          assertThat(world.admin().get("/q/metrics").body()).contains(line + ".0\n");
        });
  }
}
