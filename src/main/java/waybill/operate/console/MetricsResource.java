package waybill.operate.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import waybill.connect.mailbox.MailboxMonitor;
import waybill.durable.history.FlowStatus;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.AccessRules;

/**
 * Prometheus metrics. Most are read from the database, so each scrape fills a registry of its own.
 */
@Path("/q/metrics")
public final class MetricsResource {
  private final ApiServices api;
  private final ProcessStatus process;

  MetricsResource(ApiServices api, ProcessStatus process) {
    this.api = api;
    this.process = process;
  }

  @GET
  @RolesAllowed({AccessRules.VIEWER, AccessRules.SCRAPER})
  public Response scrape() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      api.store().db().read(FlowStatus::all).forEach(flow -> add(registry, flow));
      api.dispatcher()
          .attempts()
          .forEach(
              (key, count) ->
                  counter(
                      registry,
                      "attempts",
                      "Attempts of this process, by outcome",
                      count.sum(),
                      "step",
                      key.get(0),
                      "outcome",
                      key.get(1)));
      api.hooks()
          .refusals()
          .forEach(
              (kind, count) ->
                  counter(
                      registry,
                      "webhook.refusals",
                      "Webhooks that this process has refused",
                      count,
                      "flow",
                      kind.flow(),
                      "status",
                      String.valueOf(kind.status())));
      process
          .gates()
          .gates()
          .forEach(
              gate ->
                  gauge(
                      registry,
                      "destination.up",
                      "0 while a destination counts as down",
                      gate.isDown() ? 0 : 1,
                      "destination",
                      gate.name()));
      // Several routes may read one folder, and the one that is furthest behind counts.
      process.mailboxes().statuses().stream()
          .collect(
              toMap(
                  MailboxMonitor.Status::name,
                  status ->
                      requireNonNullElse(status.lastGoodPoll(), Instant.EPOCH).getEpochSecond(),
                  Math::min))
          .forEach(
              (mailbox, time) ->
                  gauge(
                      registry,
                      "mailbox.last.poll.timestamp.seconds",
                      "When a poll last succeeded",
                      time,
                      "mailbox",
                      mailbox));
      return Response.ok(registry.scrape(), "text/plain; version=0.0.4; charset=utf-8").build();
    } finally {
      registry.close();
    }
  }

  private void add(MeterRegistry registry, FlowStatus flow) {
    Instant now = api.store().now();
    Map.of("pending", flow.pending(), "held", flow.held())
        .forEach(
            (state, runs) ->
                gauge(
                    registry,
                    "unfinished.runs",
                    "Runs that have not ended, by state",
                    runs,
                    "flow",
                    flow.flow(),
                    "state",
                    state));
    gauge(
        registry,
        "oldest.run.age.seconds",
        "Age of the oldest run that has not ended",
        Duration.between(requireNonNullElse(flow.oldest(), now), now).toSeconds(),
        "flow",
        flow.flow());
    flow.ended()
        .forEach(
            (state, runs) ->
                counter(
                    registry,
                    "ended.runs",
                    "Runs that have ended, on all nodes",
                    runs,
                    "flow",
                    flow.flow(),
                    "state",
                    state));
  }

  private static void gauge(
      MeterRegistry registry, String name, String help, long value, String... tags) {
    Gauge.builder("waybill." + name, () -> value).description(help).tags(tags).register(registry);
  }

  private static void counter(
      MeterRegistry registry, String name, String help, long value, String... tags) {
    FunctionCounter.builder("waybill." + name, registry, any -> value)
        .description(help)
        .tags(tags)
        .register(registry);
  }
}
