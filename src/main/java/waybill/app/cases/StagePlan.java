package waybill.app.cases;

import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import waybill.app.LoadedRoutes;
import waybill.app.SiteLoader;
import waybill.app.Surroundings;
import waybill.app.Waybill;
import waybill.base.settings.Settings;
import waybill.connect.destination.CallTransport;
import waybill.connect.outbox.MailTransport;

/**
 * Puts together a Waybill that reaches the outside only through these transports. It stores in
 * memory, and its flows are on even if they lack their settings.
 */
public record StagePlan(
    Settings settings, Instant time, CallTransport.Choice calls, MailTransport mails) {
  /**
   * Starts it.
   *
   * @param written the names of the settings that must each be in use
   * @param prepare is told the routes before their settings are checked
   */
  public TimeStepper start(
      SiteLoader installation, Collection<String> written, Consumer<LoadedRoutes> prepare) {
    settings.addDefaults(
        Map.of(
            "waybill.smtp.from",
            "waybill@example.test",
            "waybill.alert.to",
            "operator@example.test"));
    MovableClock clock = new MovableClock(time);
    Waybill started =
        installation.start(
            settings,
            new Surroundings(clock, calls, smtp -> mails, false, false),
            (waybill, routes) -> {
              routes.switchOnAllButPollers();
              prepare.accept(routes);
              routes.requiredSettings().stream()
                  .filter(key -> settings.optional(key).isEmpty())
                  .forEach(key -> settings.addDefaults(Map.of(settings.name(key), key)));
              waybill.open(routes, written);
              routes
                  .on()
                  .forEach(route -> route.definition().addInterceptStrategy(new ClosedDoors()));
              waybill
                  .camel()
                  .getCamelContextExtension()
                  .addContextPlugin(ScheduledExecutorService.class, new InstantRedeliveries());
            });
    return new TimeStepper(started, clock);
  }

  /** The executor of Camel's error handlers. It leaves out their pauses, which take real time. */
  private static final class InstantRedeliveries extends ScheduledThreadPoolExecutor {
    InstantRedeliveries() {
      super(4, new CamelThreadFactory("#name#-#counter#", "redelivery", true));
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable redelivery, long pause, TimeUnit unit) {
      return super.schedule(redelivery, 0, unit);
    }
  }
}
