package waybill.operate.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.connect.mailbox.MailboxMonitor;
import waybill.durable.history.FlowStatus;
import waybill.durable.pacing.Gate;
import waybill.durable.queue.RunCounts;
import waybill.durable.queue.ScheduleRow;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;
import waybill.operate.api.ApiServices;
import waybill.operate.api.OperatorActions;
import waybill.operate.auth.AccessRules;
import waybill.operate.web.PageRenderer;

/** How everything stands, and the drawings of the flows. */
@Path("/")
@RolesAllowed(AccessRules.VIEWER)
public final class OverviewPage {
  private static final int HOURS = 24;
  private static final int BAR = 24;

  private final ApiServices api;
  private final ProcessStatus process;
  private final OperatorActions actions;
  private final ConsoleRequest visit;

  OverviewPage(
      ApiServices api, ProcessStatus process, OperatorActions actions, ConsoleRequest visit) {
    this.api = api;
    this.process = process;
    this.actions = actions;
    this.visit = visit;
  }

  @GET
  public Response home() {
    return PageRenderer.seeOther("/console").build();
  }

  @GET
  @Path("console")
  public Response overview() {
    Store store = api.store();
    Instant now = store.now();
    ObjectNode view = Json.object().put("now", visit.time(now));
    Set<String> paused = store.db().read(store.pauses()::paused);
    addFlows(view.putArray("flows"), paused, now);
    ArrayNode schedules = view.putArray("schedules");
    for (ScheduleRow schedule : store.db().read(api.dispatcher().scheduler()::all)) {
      schedules
          .addObject()
          .put("flow", schedule.flow())
          .put("rule", schedule.rule())
          .put("next", visit.time(schedule.nextAt()))
          .put("due", !schedule.nextAt().isAfter(now))
          .put("paused", paused.contains(schedule.flow()))
          .put("run", schedule.runId())
          .put("busy", schedule.busy());
    }
    ArrayNode destinations = view.putArray("destinations");
    for (Gate gate : process.gates().gates()) {
      Gate.Status status = gate.status(now);
      destinations
          .addObject()
          .put("name", gate.name())
          .put("state", status.state())
          .put("cause", status.cause())
          .put("until", visit.time(status.until()));
    }
    ArrayNode unknown = view.putArray("unknownCalls");
    new TreeMap<>(store.db().read(UnknownCall::byDestination))
        .forEach(
            (name, calls) ->
                unknown
                    .addObject()
                    .put("path", UnknownCallsPage.path(name))
                    .put("text", Plural.of(calls.size(), "call") + " to " + name));
    ArrayNode mailboxes = view.putArray("mailboxes");
    for (MailboxMonitor.Status status : process.mailboxes().statuses()) {
      mailboxes
          .addObject()
          .put("name", status.name())
          .put("state", status.stale() || status.trouble() != null ? "down" : "up")
          .put("age", ConsoleRequest.age(status.lastGoodPoll(), now))
          .put("cause", status.trouble());
    }
    return visit.page("overview", "overview", view);
  }

  private void addFlows(ArrayNode flows, Set<String> paused, Instant now) {
    Store store = api.store();
    Instant first = now.truncatedTo(ChronoUnit.HOURS).minus(HOURS - 1, ChronoUnit.HOURS);
    List<RunCounts.Count> day = store.db().read(sql -> RunCounts.since(sql, first));
    Map<String, FlowStatus> all = new TreeMap<>();
    api.dispatcher().steps().stream()
        .filter(step -> step.api() || step.schedule() != null)
        .forEach(step -> all.put(step.name(), new FlowStatus(step.name(), 0, 0, Map.of(), null)));
    store.db().read(FlowStatus::all).forEach(flow -> all.put(flow.flow(), flow));
    Set<String> own = RunList.ownFlows(api);
    all.values()
        .removeIf(
            flow ->
                own.contains(flow.flow())
                    && flow.pending() + flow.held() == 0
                    && !paused.contains(flow.flow()));
    for (FlowStatus flow : all.values()) {
      ObjectNode row =
          flows
              .addObject()
              .put("name", flow.flow())
              .put("paused", paused.contains(flow.flow()))
              .put("pending", flow.pending())
              .put("held", flow.held())
              .put("done", flow.ended().getOrDefault("done", 0L))
              .put("failed", flow.ended().getOrDefault("failed", 0L))
              .put("oldest", ConsoleRequest.age(flow.oldest(), now));
      chart(row, day.stream().filter(count -> count.flow().equals(flow.flow())).toList(), first);
    }
  }

  /** Adds a bar for each hour to the row, with the done runs below and the failed runs on top. */
  private static void chart(ObjectNode row, List<RunCounts.Count> counts, Instant first) {
    long[][] ended = new long[HOURS][2];
    for (RunCounts.Count count : counts) {
      int kind = List.of("done", "failed").indexOf(count.event());
      if (kind >= 0) {
        ended[(int) Math.min(HOURS - 1, Duration.between(first, count.hour()).toHours())][kind] +=
            count.runs();
      }
    }
    double most = Stream.of(ended).mapToLong(hour -> hour[0] + hour[1]).max().orElse(0);
    ArrayNode bars =
        row.put("day", Stream.of(ended).mapToLong(hour -> hour[0] + hour[1]).sum())
            .putArray("bars");
    for (int hour = 0; hour < HOURS; hour++) {
      long top = BAR + 1;
      for (int kind = 0; kind < 2; kind++) {
        if (ended[hour][kind] > 0) {
          long height = Math.max(1, Math.round(BAR * (double) ended[hour][kind] / most));
          top -= height;
          bars.addObject()
              .put("x", hour * 6)
              .put("y", top)
              .put("height", height)
              .put("kind", kind == 0 ? "" : "bad")
              .put("runs", ended[hour][kind]);
        }
      }
    }
  }

  @GET
  @Path("console/flows")
  public Response drawings() {
    ObjectNode view = Json.object();
    view.putArray("drawings").addAll(FlowDrawing.all(process.routes()));
    return visit.page("flows", "flows", view);
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @Path("console/flows/{flow}")
  @RolesAllowed(AccessRules.OPERATOR)
  public Response pause(
      @PathParam("flow") String flow,
      @FormParam("paused") boolean paused,
      @FormParam("back") @Nullable String back) {
    actions.setPaused(flow, paused, visit.actor());
    return visit.done(
        PageRenderer.local(back),
        "The flow " + flow + (paused ? " is paused. It still accepts work." : " is resumed."));
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @Path("console/flows/{flow}/run")
  @RolesAllowed(AccessRules.OPERATOR)
  public Response runNow(@PathParam("flow") String flow, @FormParam("seen") long seen) {
    return PageRenderer.seeOther("/console/runs/" + actions.runNow(flow, seen, visit.actor()))
        .build();
  }
}
