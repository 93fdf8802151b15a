package waybill.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import waybill.testing.Receiver.Answer;

/**
 * A Waybill in the test's JVM with an integrator's routes, the flow {@code job}, and a service
 * {@code crm}.
 */
public final class OwnRoutes implements AutoCloseable {
  public final InProcess world = new InProcess();
  public final Receiver crm = world.own(new Receiver(world.clock));

  /** Leaves out the shipped business flows, which take most of the time of a start. */
  public OwnRoutes() {
    this(name -> name.matches("(onboarding|provision|invoice|lead).*"));
  }

  public static OwnRoutes besideShippedFlows() {
    return new OwnRoutes(name -> false);
  }

  private OwnRoutes(Predicate<String> leftOut) {
    world.unset("imap.");
    world.unset("flowfinity.");
    world.set("admin.password", "demo", "crm.url", crm.url(), "alert.interval", "1m");
    try {
      world.withInstantRedelivery();
      try (Stream<Path> shipped = Files.list(world.folder.resolve("routes"))) {
        shipped
            .filter(file -> leftOut.test(file.getFileName().toString()))
            .map(Path::toFile)
            .forEach(File::delete);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The YAML of a route. */
  public static String route(String from, String steps) {
    return "- from:\n    uri: " + from + "\n    steps:\n" + steps.indent(6);
  }

  /** Writes the steps of {@code durable:job}, and further routes. Line 4 is the first step's. */
  public void write(String steps, String... more) {
    world.route("own.camel.yaml", route("durable:job?api=true", steps) + String.join("", more));
  }

  /** Starts Waybill and a run with the key {@code order-17}, and lets it get as far as it can. */
  public long start(String steps, String... more) {
    write(steps, more);
    world.start();
    return submit("{}");
  }

  public long submit(String json) {
    long run = world.submit("job", json, "order-" + (17 + world.runs("job").size()));
    world.settle();
    return run;
  }

  /** Lets the run end as done, a minute at a time. */
  public void finish(long run) {
    world.advanceUntil(run, "done", Duration.ofMinutes(1));
  }

  /** Answers the first calls to that path in these ways, and all others as usual. */
  public void failAt(String path, Answer... answers) {
    Queue<Answer> left = new ConcurrentLinkedQueue<>(List.of(answers));
    crm.answer(
        call ->
            Optional.ofNullable(call.path().equals(path) ? left.poll() : null)
                .orElseGet(() -> crm.normally(call)));
  }

  /** Each call so far as its path, after its method if that is not POST. */
  public List<String> calls() {
    return crm.calls().stream()
        .map(call -> (call.method() + " " + call.path()).replaceFirst("^POST ", ""))
        .toList();
  }

  public List<String> bodies() {
    return crm.calls().stream().map(Receiver.Call::body).toList();
  }

  public String state(long run) {
    return world.run(run).state();
  }

  @Override
  public void close() throws IOException {
    world.close();
  }
}
