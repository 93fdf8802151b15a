package waybill.app;

import jakarta.inject.Singleton;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.camel.CamelContext;
import org.apache.camel.model.Model;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.quarkus.main.CamelMain;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jboss.logging.Logger;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;
import waybill.base.settings.SettingsFile;
import waybill.connect.account.NetworkSettings;
import waybill.durable.db.Database;
import waybill.durable.db.H2;
import waybill.durable.db.WriterWatch;

/**
 * The settings and routes in the working directory. Camel starts only once they are known to be
 * whole.
 */
@Singleton
public final class SiteLoader {
  public static final Path SETTINGS_FILE = Path.of("application.properties");

  private static final Logger LOG = Logger.getLogger(SiteLoader.class);

  private final CamelMain camel;
  private final Config config;

  SiteLoader(CamelMain camel, Config config) {
    this.camel = camel;
    this.config = config;
  }

  /** Starts the service. Throws {@link Misconfigured} with all that the operator needs to know. */
  Waybill serve() {
    Waybill waybill =
        start(
            settings(),
            Surroundings.real(Clock.systemUTC(), true),
            (service, routes) -> service.openAsService(routes, writtenNames()));
    warnOfLosableData(waybill);
    if (waybill.store().db().engine() instanceof H2 embedded) {
      waybill
          .tasks()
          .add("writer", new WriterWatch(waybill.store().db(), SiteLoader::giveUp)::tend);
      waybill
          .tasks()
          .add("check", new WorkInquiry(embedded.folder()).answerer(waybill.store().db()));
    }
    waybill.tasks().start();
    return waybill;
  }

  /** An orderly stop would wait for the writer too. */
  private static void giveUp() {
    LOG.error(
        "The database has made no progress for a minute. Waybill exits, and loses no accepted work. Start it again.");
    Runtime.getRuntime().halt(1);
  }

  /** The names in the settings file. */
  public static List<String> writtenNames() {
    return SettingsFile.ownNames(SettingsFile.read(SETTINGS_FILE));
  }

  /**
   * Loads the routes and starts a Waybill on them, without its chores.
   *
   * @param open opens it, and may change the routes before Camel builds them
   */
  public Waybill start(
      Settings settings, Surroundings around, BiConsumer<Waybill, LoadedRoutes> open) {
    RouteFolder routes = RouteFolder.inUse();
    LOG.infof("Using %s", routes);
    CamelContext context = camel.getCamelContext();
    Waybill waybill = new Waybill(context, settings, new Waybill.Place(routes, localUrl()), around);
    camel.configure().setRoutesIncludePattern(routes.pattern());
    camel.configure().setRoutesExcludePattern("**/*.test.yaml,**/*.test.yml");
    List<RouteDefinition> loaded = new ArrayList<>();
    try {
      camel.init();
      loaded.addAll(
          context.getCamelContextExtension().getContextPlugin(Model.class).getRouteDefinitions());
      open.accept(waybill, waybill.loadedRoutes());
      // Not CamelRuntime.start: its thread gives Quarkus exit status 0 when Camel stops, and
      // Quarkus keeps the first status that it gets.
      camel.startEngine();
    } catch (Misconfigured e) {
      throw e;
    } catch (Exception e) {
      waybill.close();
      throw new Misconfigured(waybill.secrets().hide(RouteErrors.describe(e, loaded)));
    }
    waybill.start();
    return waybill;
  }

  /** A database that is left behind at an upgrade has all handled mail sent again. */
  private static void warnOfLosableData(Waybill waybill) {
    Database db = waybill.store().db();
    if (db.isNew()) {
      LOG.warnf(
          "This is a new database, in %s, so Waybill knows of no earlier work. If it has run before, stop it and give it its old database.",
          db.engine());
    }
    if (db.engine() instanceof H2 embedded
        && Files.exists(Path.of("bin/waybill"))
        && embedded.isInside(Path.of(""))) {
      LOG.warn(
          "The database is inside the installation, where an upgrade may leave it behind. docs/installing.md says how to move it.");
    }
  }

  private URI localUrl() {
    String host = config.getValue("quarkus.http.host", String.class);
    String name = host.matches("0\\.0\\.0\\.0|.*:.*") ? "localhost" : host;
    return URI.create(
        "http://"
            + name
            + ":"
            + config.getOptionalValue("quarkus.http.port", String.class).orElse("8080"));
  }

  /** Values are taken literally. The later source wins. */
  public Settings settings() {
    SettingsFile.requireNoProfileFiles(Path.of("."));
    Map<String, String> values = new LinkedHashMap<>();
    BiConsumer<String, String> add =
        (name, value) -> {
          SettingsFile.requireNoProfile(name);
          if (SettingsFile.isOwn(name)) {
            values.remove(name);
            values.put(name, value);
          }
        };
    List<ConfigSource> sources = new ArrayList<>();
    config.getConfigSources().forEach(source -> sources.add(0, source));
    sources.forEach(source -> source.getProperties().forEach(add));
    SettingsFile.read(SETTINGS_FILE).forEach(add);
    System.getenv().forEach(add);
    System.getProperties().forEach((name, value) -> add.accept(name.toString(), value.toString()));
    Settings settings = new Settings(values);
    settings.addDefaults(NetworkSettings.defaults(System.getenv()));
    return settings;
  }
}
