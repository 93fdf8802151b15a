package waybill.app.cli;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import waybill.app.SiteLoader;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.SettingsFile;

/** The program. It reads {@code application.properties} from the working directory. */
@QuarkusMain
public final class Main {
  Main() {}

  public static void main(String[] arguments) {
    try {
      passToQuarkus(SettingsFile.read(SiteLoader.SETTINGS_FILE));
    } catch (Misconfigured e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
    // Quarkus's own folder is shared by all users, and the first one's umask can lock out the rest.
    System.getProperties()
        .putIfAbsent(
            "vertx.cacheDirBase",
            System.getProperty("java.io.tmpdir") + "/waybill-" + UUID.randomUUID());
    if (arguments.length == 0) {
      Quarkus.run(arguments);
    } else {
      // A command runs beside the service, and its output is its own.
      System.setProperty("quarkus.http.host-enabled", "false");
      System.setProperty("quarkus.log.level", "OFF");
      System.setProperty("quarkus.log.console.enabled", "false");
      Quarkus.run(Commands.class, arguments);
    }
  }

  /** The file's other entries, such as the HTTP port, unless the environment sets them too. */
  private static void passToQuarkus(Map<String, String> entries) {
    entries.forEach(
        (name, value) -> {
          String variable = name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
          if (!SettingsFile.isOwn(name) && System.getenv(variable) == null) {
            System.getProperties().putIfAbsent(name, value);
          }
        });
  }
}
