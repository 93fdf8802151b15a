package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static waybill.testing.Patience.eventuallyDespite;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/**
 * The packaged application as a process of its own: the jar, or the native binary if that was
 * built.
 */
public final class Packaged extends World {
  public static final String ADMIN_PASSWORD = "admin pässword";

  public final int port = freePort();

  public final Map<String, String> environment = new HashMap<>();
  private final List<Process> processes = new ArrayList<>();

  public Packaged() {
    super(Clock.systemUTC());
    set("retry.first-delay", "300ms", "retry.max-delay", "300ms", "alert.interval", "1s");
    set("admin.password", ADMIN_PASSWORD);
  }

  /** From below the ports that the system hands out, so that none takes it while a node is down. */
  public static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(15_000, 32_000);
      if (catchThrowable(() -> new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close())
          == null) {
        return port;
      }
    }
  }

  /** What the build packaged last. */
  private static Path artifact() {
    Properties artifact = new Properties();
    try {
      artifact.load(
          new StringReader(Files.readString(Path.of("target/quarkus-artifact.properties"))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Path.of("target").resolve(artifact.getProperty("path")).toAbsolutePath();
  }

  public static boolean isNative() {
    return !artifact().toString().endsWith(".jar");
  }

  /** The command that starts it. */
  public static List<String> command(List<String> options) throws IOException {
    String path = artifact().toString();
    boolean jar = !isNative();
    List<String> command =
        new ArrayList<>(
            List.of(
                jar ? Path.of(System.getProperty("java.home"), "bin", "java").toString() : path));
    command.addAll(jar ? launcherOptions() : List.of());
    if (jar && Boolean.getBoolean("classArchive")) {
      command.add("-XX:SharedArchiveFile=" + classArchive(command, path));
    }
    command.addAll(options);
    command.addAll(jar ? List.of("-jar", path) : List.of());
    return command;
  }

  /** As the launcher's does, this archive takes a third off each start. */
  private static synchronized Path classArchive(List<String> java, String jar) throws IOException {
    Path archive =
        Path.of("target", Files.getLastModifiedTime(Path.of(jar)).toMillis() + ".jsa")
            .toAbsolutePath();
    if (!Files.exists(archive)) {
      Path draft = Path.of(archive + "." + ProcessHandle.current().pid());
      run(
          Stream.concat(
                  java.stream(),
                  Stream.of(
                      "-XX:ArchiveClassesAtExit=" + draft,
                      "-jar",
                      jar,
                      "try",
                      "src/dist/sample.eml"))
              .toArray(String[]::new));
      Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
    }
    return archive;
  }

  private static List<String> launcherOptions() throws IOException {
    String script = Files.readString(Path.of("src/dist/waybill"));
    return List.of(script.replaceFirst("(?s).*\noptions=\"([^\"]+)\".*", "$1").split(" "));
  }

  /** Writes the settings file and starts a process, without waiting for it. */
  public Process launch(int httpPort, List<String> options, String... arguments) {
    try {
      Properties file = new Properties();
      file.putAll(settings);
      Path draft = folder.resolve("draft.properties"); // another node may be reading the file
      try (Writer out = Files.newBufferedWriter(draft)) {
        file.store(out, null);
      }
      Files.move(draft, folder.resolve("application.properties"), StandardCopyOption.ATOMIC_MOVE);
      List<String> command =
          command(
              Stream.concat(Stream.of("-Dquarkus.http.port=" + httpPort), options.stream())
                  .toList());
      command.addAll(List.of(arguments));
      return start(new ProcessBuilder(command).directory(folder.toFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a process that writes to the log and ends with this world. */
  Process start(ProcessBuilder builder) throws IOException {
    builder.environment().keySet().removeIf(name -> name.startsWith("WAYBILL_"));
    builder.environment().putAll(environment);
    Process process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
            .start();
    processes.add(process);
    return process;
  }

  /** Starts the service, and waits until it answers. */
  public Process start(String... options) {
    provideTables();
    return awaitLive(launch(port, List.of(options)), port);
  }

  public Process awaitLive(Process process, int httpPort) {
    awaitWhileAlive(process, () -> new Http("http://127.0.0.1:" + httpPort).get("/q/health/live"));
    return process;
  }

  /** Runs a process to its end, and gives its exit status. */
  public int exitOf(String... arguments) {
    return exitOf(List.of(), arguments);
  }

  public int exitOf(List<String> options, String... arguments) {
    return launch(freePort(), options, arguments)
        .onExit()
        .orTimeout(Patience.limit().toSeconds(), TimeUnit.SECONDS)
        .join()
        .exitValue();
  }

  /** Sends a signal such as STOP. */
  public static void signal(Process process, String name) {
    run("kill", "-" + name, String.valueOf(process.pid()));
  }

  public static void run(String... command) {
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      assertThat(process.onExit().join().exitValue()).as(String.join(" ", command)).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the assertion, and fails with the log as soon as the process has ended. */
  public void awaitWhileAlive(Process process, ThrowingRunnable assertion) {
    eventuallyDespite(
        CompletionException.class,
        () -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(log());
          }
          assertion.run();
        });
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public Http anonymous() {
    return new Http(url());
  }

  public Http admin() {
    return anonymous().basic("admin", ADMIN_PASSWORD);
  }

  public String log() {
    try {
      return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** kill -9. */
  @Override
  public void stop() {
    // The id of one that ended long ago may be another's by now, which onExit would wait for.
    processes.stream()
        .filter(Process::isAlive)
        .forEach(process -> process.destroyForcibly().onExit().join());
    processes.clear();
  }
}
