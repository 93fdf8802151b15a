package waybill.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** The tarball, unpacked outside the checkout and run by its launcher; as nobody, under root. */
public record Tarball(Packaged world, Path place) {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  /** With the world's settings, but a data folder of its own. */
  public static Tarball unpack(Packaged world, Path place) throws IOException {
    Packaged.run(
        "tar",
        "-xzf",
        "target/waybill-2.0.0" + (Packaged.isNative() ? "-native" : "") + ".tar.gz",
        "--strip-components=1",
        "-C",
        place.toString());
    world.unset("data-dir");
    world.unset("db.");
    Files.write(
        place.resolve("application.properties"),
        world.settings().entrySet().stream()
            .map(entry -> entry.getKey() + "=" + entry.getValue())
            .toList(),
        StandardOpenOption.APPEND);
    if (ROOT) {
      Packaged.run("chown", "-R", "nobody", place.toString());
    }
    return new Tarball(world, place);
  }

  /**
   * Starts the binary in an empty environment, or the launcher, which keeps its class-data archive
   * in the given folder if it can.
   */
  public Process launch(Path cache) throws IOException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.add("bin/waybill");
    ProcessBuilder launcher = new ProcessBuilder(command);
    if (Packaged.isNative()) {
      launcher.environment().clear();
    } else {
      launcher.environment().put("CACHE_DIRECTORY", cache.toString());
      launcher.environment().put("JAVA_HOME", System.getProperty("java.home"));
    }
    launcher.environment().put("QUARKUS_HTTP_PORT", String.valueOf(world.port));
    return world.start(launcher.directory(place.toFile()));
  }
}
