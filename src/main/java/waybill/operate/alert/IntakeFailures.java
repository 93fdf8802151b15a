package waybill.operate.alert;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.spi.RoutePolicy;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.LoggingExceptionHandler;
import org.apache.camel.support.RoutePolicySupport;
import org.apache.camel.support.ScheduledPollConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.BackgroundTasks;
import waybill.base.Causes;
import waybill.base.settings.Secrets;
import waybill.durable.queue.Store;

/**
 * Failures of routes that take work in or check it. They belong to no run, so this class logs them
 * and raises them as problems.
 */
public final class IntakeFailures {
  private static final Logger LOG = Logger.getLogger(IntakeFailures.class);

  private static final Duration SHORTEST_STAND = Duration.ofMinutes(1);

  private static final Duration SWEEP = Duration.ofSeconds(10);

  /** A failure that counts as a problem up to {@code until}. Each repeat extends that time. */
  private record Failure(String cause, Instant until) {}

  private final Store store;
  private final Secrets secrets;
  private final Map<String, Failure> failures = new ConcurrentHashMap<>();
  private final Map<String, String> stored = new HashMap<>();
  private Instant nextSweep = Instant.MIN;

  public IntakeFailures(Store store, Secrets secrets, BackgroundTasks tasks) {
    this.store = store;
    this.secrets = secrets;
    tasks.add("intake-failures", this::report);
  }

  /** Notes the failure of the route from that endpoint. */
  public void add(String route, Throwable failure) {
    add(route, failure, SHORTEST_STAND);
  }

  private void add(String route, Throwable failure, Duration stand) {
    String cause =
        Causes.line("it takes no work while it fails: " + Causes.describe(failure), secrets);
    Failure before = failures.put(route, new Failure(cause, store.now().plus(stand)));
    if (before == null || !before.cause().equals(cause)) {
      LOG.warnf("The route %s: %s", route, cause);
    }
  }

  /** A policy that notes the failed polls and exchanges of a route from a Camel consumer. */
  public RoutePolicy watch(String name) {
    return new RoutePolicySupport() {
      @Override
      public void onInit(Route route) {
        if (route.getEndpoint() instanceof DefaultEndpoint endpoint) {
          endpoint.setExceptionHandler(
              new LoggingExceptionHandler(route.getCamelContext(), IntakeFailures.class) {
                @Override
                public void handleException(
                    @Nullable String message,
                    @Nullable Exchange exchange,
                    @Nullable Throwable failure) {
                  add(
                      name,
                      failure == null ? new IllegalStateException(message) : failure,
                      stand(route));
                }
              });
        }
      }

      @Override
      public void onExchangeDone(Route route, Exchange exchange) {
        if (exchange.getException() != null) {
          add(name, exchange.getException(), stand(route));
        }
      }
    };
  }

  /** How long a failure of this route stands: long enough for the route to have polled again. */
  private static Duration stand(Route route) {
    return route.getConsumer() instanceof ScheduledPollConsumer poller
        ? SHORTEST_STAND.plusMillis(
            poller.getTimeUnit().toMillis(poller.getDelay())
                * Math.max(1, poller.getBackoffMultiplier()))
        : SHORTEST_STAND;
  }

  private Optional<Instant> report(Instant now) {
    nextSweep = Collections.min(List.of(nextSweep, now.plus(SWEEP))); // the clock may be set back
    failures
        .values()
        .removeIf(
            failure -> failure.until().isBefore(now) && stored.containsValue(failure.cause()));
    stored.keySet().retainAll(failures.keySet());
    failures.forEach(
        (route, failure) -> {
          // A failure with an unchanged cause is stored again only at each sweep.
          if (!failure.cause().equals(stored.get(route)) || !now.isBefore(nextSweep)) {
            store
                .db()
                .change(
                    sql ->
                        store
                            .problems()
                            .raiseUntil(sql, "route " + route, failure.cause(), failure.until()));
            stored.put(route, failure.cause());
          }
        });
    if (!now.isBefore(nextSweep)) {
      nextSweep = now.plus(SWEEP);
      if (store.db().read(sql -> store.problems().anyOver(sql, now))) {
        store.db().change(sql -> store.problems().clearOver(sql, now));
      }
    }
    return Optional.empty();
  }
}
