package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import waybill.testing.Mails;
import waybill.testing.Packaged;

/**
 * The tarball, unpacked outside the checkout and run by its launcher; as nobody, if the test is
 * root.
 */
@EnabledOnOs(OS.LINUX)
@DisabledIfSystemProperty(named = "quarkus.native.enabled", matches = "true")
class TarballIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void runsTheMainJobWithADataFolderThatOnlyItsUserCanRead(@TempDir Path place) throws IOException {
    boolean root = System.getProperty("user.name").equals("root");
    Packaged.run(
        "tar",
        "-xzf",
        "target/waybill-1.0.0.tar.gz",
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
    if (root) {
      Packaged.run("chown", "-R", "nobody", place.toString());
    }
    world.mail.deliver(Mails.lead("unpacked"));
    ProcessBuilder launcher =
        new ProcessBuilder(
            root
                ? List.of(
                    "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "bin/waybill")
                : List.of("bin/waybill"));
    launcher
        .environment()
        .putAll(
            Map.of(
                "CACHE_DIRECTORY",
                place.resolve("cache").toString(),
                "QUARKUS_HTTP_PORT",
                String.valueOf(world.port),
                "JAVA_HOME",
                System.getProperty("java.home")));
    Process process =
        launcher
            .directory(place.toFile())
            .redirectErrorStream(true)
            .redirectOutput(world.folder.resolve("log").toFile())
            .start();
    try {
      world.awaitLive(process, world.port);
      eventually(() -> assertThat(world.flowfinity.values("LastName")).containsExactly("unpacked"));
    } finally {
      process.destroyForcibly().onExit().join();
    }

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(place.resolve("data"))))
        .isEqualTo("rwx------");
    assertThat(place.resolve("cache")).isDirectoryContaining("glob:**.jsa");
    assertThat(world.log()).contains("Using the routes in " + place.toRealPath());
  }
}
