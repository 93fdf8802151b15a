package waybill.app;

import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.runtime.annotations.CommandLineArguments;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Misconfigured;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.api.Features;
import waybill.operate.auth.AccessRules;
import waybill.operate.console.ProcessStatus;

/** Starts and stops the service with Quarkus, and gives its parts to the HTTP resources. */
@Singleton
final class ServiceLifecycle {
  private final SiteLoader installation;
  private @Nullable Waybill started;

  ServiceLifecycle(SiteLoader installation) {
    this.installation = installation;
  }

  void start(@Observes StartupEvent event, @CommandLineArguments String[] command) {
    if (command.length == 0) {
      waybill();
    }
  }

  synchronized void stop(@Observes ShutdownEvent event) {
    if (started != null) {
      started.close();
    }
  }

  @Produces
  @Singleton
  synchronized Waybill waybill() {
    if (started == null) {
      try {
        started = installation.serve();
      } catch (Misconfigured e) {
        throw new ConfigurationException(e.getMessage()); // Quarkus prints this without a trace
      }
    }
    return started;
  }

  @Produces
  @Singleton
  ApiServices api(Waybill waybill) {
    return waybill.api();
  }

  @Produces
  @Singleton
  AccessRules access(Waybill waybill) {
    return waybill.api().access();
  }

  @Produces
  @Singleton
  Store store(Waybill waybill) {
    return waybill.store();
  }

  @Produces
  @Singleton
  Features features(Waybill waybill) {
    return waybill.features();
  }

  @Produces
  @Singleton
  ProcessStatus status(Waybill waybill) {
    return waybill.status();
  }
}
