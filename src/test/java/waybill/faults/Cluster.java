package waybill.faults;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.testing.Link;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

/** The nodes of a fault run, and the faults that befall them and their surroundings. */
final class Cluster {
  private static final String RESTART = System.getenv("WAYBILL_TEST_POSTGRES_RESTART");

  private final Packaged world;
  private final Random dice;
  private final List<Integer> ports;
  private final Map<Integer, Process> nodes = new HashMap<>();
  private final Map<String, Integer> counts = new TreeMap<>();
  private volatile boolean flaky;

  Cluster(Packaged world, int size, Random dice) {
    this.world = world;
    this.dice = dice;
    ports =
        IntStream.range(0, size).mapToObj(n -> n == 0 ? world.port : Packaged.freePort()).toList();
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
  void revive() {
    ports.forEach(
        port ->
            nodes.compute(
                port,
                (key, node) ->
                    node != null && node.isAlive()
                        ? node
                        : world.launch(port, List.of("-Xmx192m"))));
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
    Process node = nodes.get(ports.get(dice.nextInt(ports.size())));
    long millis = 200 + dice.nextInt(1200);
    String kind =
        List.of("kill -9", "flaky services", "SIGSTOP", "mail server", "database", "flaky services")
            .get(number % 6);
    if (kind.equals("database") && (ports.size() == 1 || RESTART == null)) {
      kind = "kill -9"; // which is how the embedded database restarts
    }
    counts.merge(kind, 1, Integer::sum);
    switch (kind) {
      case "kill -9" -> node.destroyForcibly().onExit().join();
      case "database" -> Packaged.run("sh", "-c", RESTART);
      case "SIGSTOP" -> {
        if (node.isAlive()) {
          Packaged.signal(node, "STOP");
          Thread.sleep(number % 60 == 8 ? 20_000 : millis); // now and then past its leases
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
    Thread.sleep(kind.equals("kill -9") && ports.size() > 1 ? 2500 : millis / 2);
  }
}
