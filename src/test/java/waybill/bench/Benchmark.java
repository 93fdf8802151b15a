package waybill.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;
import static waybill.testing.Patience.eventuallyDespite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.durable.db.Database;
import waybill.durable.db.H2;
import waybill.durable.db.Postgres;
import waybill.testing.Link;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Tarball;
import waybill.testing.TestDatabase;

/**
 * The figures in docs/performance.md: {@code mvn -Pbench -Dexec.args="drain idle"}. No figure fails
 * it.
 */
public final class Benchmark implements AutoCloseable {
  final Packaged world = new Packaged();
  final Dovecot dovecot = world.own(new Dovecot());
  private final Link imap = world.own(new Link(dovecot.port));

  Benchmark() throws IOException {
    world.unset("retry.");
    world.unset("alert.interval");
    world.unset("imap.poll");
    world.set("imap.port", imap.port(), "imap.password", "bench");
  }

  public static void main(String[] arguments) throws Exception {
    System.setProperty("patience", "900");
    for (String name :
        arguments.length == 0
            ? List.of(
                "start",
                "drain",
                "long",
                "distant",
                "nodes",
                "million",
                "idle",
                "retry",
                "invoices",
                "file",
                "signals",
                "sync",
                "sheet",
                "join")
            : List.of(arguments)) {
      try (Benchmark bench = new Benchmark()) {
        switch (name) {
          case "start" -> bench.start();
          case "drain" -> bench.drain(20_000, 0, 1);
          case "long" -> bench.drain(200_000, 0, 1);
          case "nodes" -> compareNodes();
          case "distant" -> compareRoundTrips();
          case "retry" -> Upkeep.retry();
          case "invoices" -> Upkeep.invoices(bench);
          case "file" -> Upkeep.file(bench);
          case "signals" -> Triggers.signals();
          case "sync" -> Triggers.sync();
          case "sheet" -> Upkeep.sheet(bench);
          case "join" -> Upkeep.join(bench);
          case "million" -> bench.million();
          case "idle" -> bench.idle();
          default -> throw new IllegalArgumentException(name);
        }
      }
    }
  }

  private static void compareRoundTrips() throws IOException {
    int mails = 20_000;
    for (int millis : List.of(0, 1, 5, 20)) {
      try (Benchmark bench = new Benchmark()) {
        Postgres server = TestDatabase.postgres();
        Link link = TestDatabase.link(bench.world);
        link.delay(Duration.ofMillis(millis));
        TestDatabase.settings("db", server).forEach(bench.world::set);
        bench.world.set("db.url", TestDatabase.through(server.url(), link));
        bench.drain(mails, 0, 1);
        System.out.printf(
            "  on PostgreSQL at %d ms: %.2f round trips a lead%n",
            millis, link.roundTrips() / (double) mails);
      }
    }
  }

  private static void compareNodes() throws IOException {
    for (int nodes : List.of(1, 3)) {
      try (Benchmark bench = new Benchmark()) {
        TestDatabase.settings("db", TestDatabase.postgres()).forEach(bench.world::set);
        bench.drain(1000 * nodes, 500, nodes);
      }
    }
  }

  /** From the launcher's start to the record of a mail that waits, with a database that exists. */
  private void start() throws IOException {
    Path place = Files.createTempDirectory("waybill-bench");
    world.own(() -> Packaged.run("rm", "-r", place.toString()));
    Tarball tarball = Tarball.unpack(world, place);
    for (String folder :
        Packaged.isNative() ? List.of("unused") : List.of("cache", "sample.eml/no-folder")) {
      Path cache = place.resolve(folder);
      List<Double> ready = new ArrayList<>();
      List<Double> first = new ArrayList<>();
      for (int round = 0; round < 6; round++) {
        dovecot.deliver(cache.getFileName() + "-" + round);
        int before = world.flowfinity.calls().size();
        Instant launched = Instant.now();
        Process process = tarball.launch(cache);
        eventuallyDespite(
            CompletionException.class,
            () -> assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200));
        ready.add(seconds(launched, Instant.now()));
        eventually(() -> assertThat(world.flowfinity.calls()).hasSizeGreaterThan(before));
        first.add(seconds(launched, world.flowfinity.calls().get(before).at()));
        process.destroy();
        process.onExit().join();
      }
      System.out.printf(
          "Launch, %s a class-data archive: ready after a median %.2f s, first record after %.2f s%n",
          Files.isDirectory(cache) ? "with" : "without",
          median(ready.subList(1, 6)),
          median(first.subList(1, 6)));
    }
  }

  private void drain(int mails, int latency, int nodes) throws IOException {
    for (int n = 0; n < mails; n++) {
      dovecot.deliver("n" + n);
    }
    CountDownLatch left = new CountDownLatch(mails);
    world.flowfinity.answer(
        call -> {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(latency));
          left.countDown();
          return Receiver.Answer.json(200, call.body());
        });
    Instant launched = Instant.now();
    List<Process> processes =
        IntStream.range(0, nodes)
            .mapToObj(n -> world.launch(Packaged.freePort(), List.of("-Xmx128m")))
            .toList();
    eventually(() -> assertThat(left.getCount()).isZero());
    Instant first = world.flowfinity.calls().get(0).at();
    System.out.printf(
        "%d mails, receiver %d ms, %d nodes: first record after %.1f s, %.0f leads/s from launch, %.0f from the first; peak %d MB; file %d MB%n",
        mails,
        latency,
        nodes,
        seconds(launched, first),
        mails / seconds(launched, Instant.now()),
        mails / seconds(first, Instant.now()),
        megabytes(processes.get(0), "VmHWM"),
        fileSize() >> 20);
  }

  /** The median from the server's IDLE notice to the POST. */
  private void latency(String label) throws IOException {
    AtomicReference<Instant> notice = new AtomicReference<>();
    imap.listen(
        sent -> notice.compareAndSet(null, sent.contains(" EXISTS") ? Instant.now() : null));
    List<Double> millis = new ArrayList<>();
    for (int n = 0; n < 25; n++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
      notice.set(null);
      dovecot.deliver(label.replace(' ', '-') + n);
      int before = world.flowfinity.calls().size();
      eventually(() -> assertThat(world.flowfinity.calls()).hasSizeGreaterThan(before));
      millis.add(1000 * seconds(notice.get(), world.flowfinity.calls().get(before).at()));
    }
    System.out.printf("IDLE notice to POST, %s: median %.0f ms%n", label, median(millis));
  }

  private void idle() throws IOException, InterruptedException {
    Process process = world.start();
    latency("empty database");
    rest(process);
  }

  /** Prints what a minute without work takes, once things have come to rest. */
  void rest(Process process) throws IOException, InterruptedException {
    Thread.sleep(30_000);
    Duration cpu = process.info().totalCpuDuration().orElseThrow();
    long size = fileSize();
    Thread.sleep(60_000);
    System.out.printf(
        "Idle for 60 s: %.2f%% of a core, file %+d bytes, %d MB resident%n",
        process.info().totalCpuDuration().orElseThrow().minus(cpu).toMillis() / 600.0,
        fileSize() - size,
        megabytes(process, "VmRSS"));
  }

  /** A measure of the process's memory, by Linux's name for it. */
  static long megabytes(Process process, String measure) throws IOException {
    return Long.parseLong(
            Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                .replaceFirst("(?s).*" + measure + ":\\s*(\\d+).*", "$1"))
        >> 10;
  }

  /**
   * Writes a million runs straight into the tables, each with one step. The statements select from
   * the ids x.
   */
  void storeMillion(String flow, String step, String... inserts) {
    List<String> all = new ArrayList<>(List.of(inserts));
    all.add(
        "insert into run (id, flow, run_key, label, digest, sender, subject, state, received_at, created_at)"
            + " select x, '"
            + flow
            + "', x || '@old', x || '@old', '', 'sender' || x || '@example.org', 'Flowfinity Actions operation', 'active', now(),"
            + " dateadd(second, x - 1000000, now())");
    String lead =
        "stringtoutf8('{\"First\":\"first' || mod(x * 7, 211) || '\",\"Last\":\"last' || mod(x * 13, 5003) || '\",\"Phone\":\"030 ' || (5000000 + x) || '\",\"Company\":\"firm' || mod(x * 31, 100003) || ' GmbH\"}')";
    all.add(
        "insert into step select x, x, '"
            + step
            + "', now(), 'BYTES', null, '{}', octet_length("
            + lead
            + "), "
            + lead);
    try (Database db = Database.open(new H2(world.folder.resolve("data")))) {
      for (int start = 0; start < 1_000_000; start += 10_000) {
        String rows = " from system_range(" + (start + 1) + ", " + (start + 10_000) + ") as r(x)";
        db.change(sql -> all.forEach(insert -> sql.update(insert + rows)));
      }
      db.change(sql -> sql.update("insert into tally values (?, now(), 'started', 1000000)", flow));
      db.change(
          sql ->
              Stream.of("run", "step")
                  .forEach(
                      table ->
                          sql.update(
                              "alter table " + table + " alter column id restart with 1000001")));
    }
  }

  /** A million leads that wait for a retry next year. */
  private void million() throws IOException {
    storeMillion(
        "lead",
        "lead-post",
        "insert into pending (step_id, run_id, name, state, due_at) select x, x, 'lead-post', 'retrying', dateadd(year, 1, now())");
    try (Database db =
        Database.open(new H2(world.folder.resolve("data")))) { // as an upgrade leaves them
      db.change(
          sql -> sql.update("insert into stale_words select distinct id / 64, 0, -1 from run"));
    }
    Instant launched = Instant.now();
    world.start("-Xmx128m");
    eventually(
        () -> {
          Thread.sleep(5000);
          assertThat(world.admin().get("/api/runs?q=nowhere").json().path("indexing").asBoolean())
              .isFalse();
        });
    System.out.printf(
        "A million runs are indexed after %.0f s%n", seconds(launched, Instant.now()));
    latency("a million waiting");
    String day = LocalDate.now(ZoneOffset.UTC).minusDays(5).toString();
    for (String page :
        List.of(
            "",
            "/runs",
            "/runs?before=500000",
            "/runs?flow=lead&state=pending",
            "/runs?state=held",
            "/runs?state=failed",
            "/runs?until=" + day,
            "/runs?q=17%40old",
            "/runs?q=nowhere",
            "/runs?q=firm77",
            "/runs?q=last77",
            "/runs?q=gmbh",
            "/runs?q=first7+last77",
            "/runs?q=gmbh&state=failed",
            "/runs/17")) {
      List<Double> millis = new ArrayList<>();
      for (int n = 0; n < 9; n++) {
        Instant start = Instant.now();
        assertThat(world.admin().get("/console" + page).status()).isEqualTo(200);
        millis.add(1000 * seconds(start, Instant.now()));
      }
      System.out.printf("/console%s: median %.0f ms%n", page, median(millis));
    }
  }

  long fileSize() {
    return world.folder.resolve("data/waybill.mv.db").toFile().length();
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toNanos() / 1e9;
  }

  @Override
  public void close() throws IOException {
    world.close();
  }
}
