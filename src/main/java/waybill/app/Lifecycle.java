package waybill.app;

import io.quarkus.oidc.client.OidcClients;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URI;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.camel.quarkus.core.CamelRuntime;
import org.apache.camel.quarkus.main.CamelMain;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.api.Api;
import waybill.invoice.Ledger;
import waybill.settings.Misconfigured;
import waybill.settings.Settings;
import waybill.settings.SettingsFile;

/**
 * Starts and stops Waybill with Quarkus. Camel starts only once the settings are known to be whole.
 */
@Singleton
final class Lifecycle {
  private static final Logger LOG = Logger.getLogger(Lifecycle.class);

  private final CamelMain camel;
  private final CamelRuntime runtime;
  private final Config config;
  private final Instance<OidcClients> oidc;
  private @Nullable Waybill started;

  Lifecycle(CamelMain camel, CamelRuntime runtime, Config config, Instance<OidcClients> oidc) {
    this.camel = camel;
    this.runtime = runtime;
    this.config = config;
    this.oidc = oidc;
  }

  void start(@Observes StartupEvent event) {
    waybill();
  }

  @Produces
  @Singleton
  synchronized Waybill waybill() {
    if (started == null) {
      try {
        started = boot();
      } catch (Misconfigured e) {
        throw new ConfigurationException(e.getMessage()); // Quarkus prints this without a trace
      }
    }
    return started;
  }

  private Waybill boot() {
    Map<String, String> file = SettingsFile.read(Main.SETTINGS_FILE);
    RouteFolder routes = RouteFolder.inUse();
    LOG.infof("Using %s", routes);
    Waybill waybill =
        new Waybill(
            camel.getCamelContext(),
            settings(file),
            routes,
            localUrl(),
            Clock.systemUTC(),
            oidc::get);
    camel.configure().setRoutesIncludePattern(routes.pattern());
    try {
      camel.init();
      waybill.open(SettingsFile.ownNames(file));
      runtime.start(new String[0]);
    } catch (Misconfigured e) {
      throw e;
    } catch (RuntimeException e) {
      waybill.close();
      throw new Misconfigured(waybill.secrets().hide(RouteErrors.describe(e)));
    }
    waybill.start();
    return waybill;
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

  /** Values are taken literally, so a password may hold {@code ${}}. The later source wins. */
  private Settings settings(Map<String, String> file) {
    Map<String, String> values = new LinkedHashMap<>();
    BiConsumer<String, String> add =
        (name, value) -> {
          if (SettingsFile.isOwn(name)) {
            values.remove(name);
            values.put(name, value);
          }
        };
    List<ConfigSource> sources = new ArrayList<>();
    config.getConfigSources().forEach(source -> sources.add(0, source));
    sources.forEach(source -> source.getProperties().forEach(add));
    file.forEach(add);
    System.getenv().forEach(add);
    System.getProperties().forEach((name, value) -> add.accept(name.toString(), value.toString()));
    return new Settings(values);
  }

  synchronized void stop(@Observes ShutdownEvent event) {
    if (started != null) {
      try (Waybill waybill = started) {
        waybill.drain();
        camel.getCamelContext().stop();
      }
    }
  }

  @Produces
  @Singleton
  Api api(Waybill waybill) {
    return waybill.api();
  }

  @Produces
  @Singleton
  Ledger ledger(Waybill waybill) {
    return waybill.ledger();
  }
}
