package waybill.faults;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.testing.Backup;
import waybill.testing.Link;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.TestDatabase;

/** The nodes of a fault run, and the faults that befall them and their surroundings. */
final class Cluster {
  private static final String RESTART = System.getenv("WAYBILL_TEST_POSTGRES_RESTART");

  private static final List<String> KINDS =
      List.of(
          "kill -9",
          "flaky services",
          "slow connections",
          "silent connections",
          "SIGSTOP",
          "mail server",
          "database",
          "flaky services");

  /** Longer than a lease. */
  private static final long LONG_STALL_MILLIS = 20_000;

  private final Packaged world;
  private final Random dice;
  private final List<Integer> ports;
  private final Map<Integer, Process> nodes = new ConcurrentHashMap<>();
  private final Map<Integer, Link> databaseLinks = new HashMap<>();
  private final Map<String, Integer> counts = new TreeMap<>();
  private volatile boolean flaky;

  Cluster(Packaged world, int size, Random dice) {
    this.world = world;
    this.dice = dice;
    ports =
        IntStream.range(0, size).mapToObj(n -> n == 0 ? world.port : Packaged.freePort()).toList();
    if (TestDatabase.isPostgres()) {
      ports.forEach(port -> databaseLinks.put(port, TestDatabase.link(world)));
    }
  }

  /** Lets the service fail before or after its effect, while a fault of that kind lasts. */
  void makeFlaky(Receiver service) {
    Random own = new Random(dice.nextLong());
    service.answer(
        call -> {
          int roll = flaky ? own.nextInt(4) : 0;
          Receiver.Answer answer = roll == 1 ? Receiver.Answer.status(503) : service.normally(call);
          return roll == 2
              ? Receiver.Answer.HANG_UP
              : roll == 3 ? Receiver.Answer.status(502) : answer;
        });
  }

  /** Starts each node that is not running, as a service manager would. */
  synchronized void revive() {
    ports.forEach(
        port ->
            nodes.compute(
                port, (key, node) -> node != null && node.isAlive() ? node : launch(port)));
  }

  /** Kills all nodes, and starts them on the backup. */
  void restore(Backup backup) throws IOException, InterruptedException {
    counts.merge("restore", 1, Integer::sum);
    world.stop();
    Thread.sleep(1000); // the backup lacks the calls that still count against a rate limit
    backup.restore(world);
    revive();
    awaitLive();
  }

  private Process launch(int port) {
    List<String> options = new ArrayList<>(List.of("-Xmx192m"));
    if (databaseLinks.containsKey(port)) {
      options.add(
          "-Dwaybill.db.url="
              + TestDatabase.through(
                  world.settings().get("waybill.db.url"), databaseLinks.get(port)));
    }
    return world.launch(port, options);
  }

  void awaitLive() {
    ports.forEach(port -> world.awaitLive(nodes.get(port), port));
  }

  List<String> urls() {
    return ports.stream().map(port -> "http://127.0.0.1:" + port).toList();
  }

  Map<String, Integer> counts() {
    return counts;
  }

  /** The kinds take turns, so that a short run has each; their victims and lengths are random. */
  void strike(int number) throws InterruptedException {
    int port = ports.get(dice.nextInt(ports.size()));
    Process node = nodes.get(port);
    // The embedded database has no connections that could fail, so there the mail server's do.
    List<Link> links =
        databaseLinks.isEmpty()
            ? List.of(world.imap, world.smtp)
            : List.of(databaseLinks.get(port));
    long millis = 200 + dice.nextInt(1200);
    String kind = KINDS.get(number % KINDS.size());
    if (kind.equals("database") && (ports.size() == 1 || RESTART == null)) {
      kind = "kill -9"; // which is how the embedded database restarts
    }
    if (kind.equals("SIGSTOP") && ports.size() > 1 && number / KINDS.size() % 10 == 0) {
      kind = "SIGSTOP past the lease";
      millis = LONG_STALL_MILLIS;
    }
    counts.merge(kind, 1, Integer::sum);
    switch (kind) {
      case "kill -9" -> node.destroyForcibly().onExit().join();
      case "database" -> Packaged.run("sh", "-c", RESTART);
      case "silent connections" -> links.forEach(Link::freeze);
      case "slow connections" -> {
        Duration roundTrip = Duration.ofMillis(5 + dice.nextInt(300));
        links.forEach(link -> link.delay(roundTrip));
        Thread.sleep(millis);
        links.forEach(link -> link.delay(Duration.ZERO));
      }
      case "SIGSTOP", "SIGSTOP past the lease" -> {
        if (node.isAlive()) {
          Packaged.signal(node, "STOP");
          Thread.sleep(millis);
          Packaged.signal(node, "CONT");
        }
      }
      case "mail server" -> {
        Stream.of(world.imap, world.smtp).forEach(Link::cut);
        Thread.sleep(millis);
        Stream.of(world.imap, world.smtp).forEach(Link::mend);
      }
      default -> {
        flaky = true;
        Thread.sleep(millis);
        flaky = false;
      }
    }
    revive();
    // Or the next faults would meet no work, and a database that cannot open would not show.
    if (ports.size() == 1) {
      awaitLive();
    }
    Thread.sleep(kind.equals("kill -9") && ports.size() > 1 ? 2500 : Math.min(700, millis / 2));
  }
}
