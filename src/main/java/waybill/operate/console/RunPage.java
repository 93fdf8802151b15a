package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.data.text.MimeParser;
import waybill.durable.history.History;
import waybill.durable.journal.RequestPreview;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.api.RunActions;
import waybill.operate.auth.AccessRules;
import waybill.operate.web.PageRenderer;

/** One run's page, and its forms. */
@Path("/console/runs/{id}")
@RolesAllowed(AccessRules.VIEWER)
public final class RunPage {
  private static final int LARGE_INPUT = 64 << 10;
  private static final Duration TURN = Duration.ofSeconds(20);

  private final ApiServices api;
  private final RunActions actions;
  private final RunView view;
  private final ProcessStatus process;
  private final ConsoleRequest visit;

  RunPage(
      ApiServices api,
      RunActions actions,
      RunView view,
      ProcessStatus process,
      ConsoleRequest visit) {
    this.process = process;
    this.api = api;
    this.actions = actions;
    this.view = view;
    this.visit = visit;
  }

  @GET
  public Response show(@PathParam("id") long id) throws InterruptedException {
    return page(id, shown -> visit.page("run", "runs", shown));
  }

  /** Sends the run's input as a download, because a browser must not render a stranger's mail. */
  @GET
  @Path("input")
  public Response download(@PathParam("id") long id) {
    RunRestarter.Input input =
        view.input(run(id), false)
            .orElseThrow(() -> new HttpProblem(404, "The input of this run is no longer stored."));
    String name = "run-" + id + (MimeParser.TYPE.equals(input.contentType()) ? ".eml" : ".json");
    Store store = api.store();
    StreamingOutput body =
        out -> {
          for (int sent = 0; sent < input.size(); ) {
            int start = sent;
            byte[] slice = store.db().read(sql -> store.steps().slice(sql, input.stepId(), start));
            out.write(slice);
            sent += slice.length;
          }
        };
    return Response.ok(body, MediaType.APPLICATION_OCTET_STREAM)
        .header("Content-Disposition", "attachment; filename=" + name)
        .build();
  }

  /**
   * Retries the run, or starts it again from its stored input. If starting again would drop a
   * correction, the person is sent to a page that asks first.
   */
  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @RolesAllowed(AccessRules.OPERATOR)
  public Response again(
      @PathParam("id") long id, @FormParam("action") RunActions.@Nullable Action action) {
    long known = run(id).id();
    if (action != RunActions.Action.RETRY && action != RunActions.Action.RERUN) {
      throw new HttpProblem(
          400, "This form names no action that it can take. Nothing was changed.");
    } else if (actions.applyToAll(action, List.of(known), visit.actor())
        > 0) { // this never sends an unknown call again
      return visit.done(
          path(id),
          action == RunActions.Action.RETRY
              ? "The step is tried again."
              : "The run has started again.");
    } else if (action == RunActions.Action.RERUN
        && !actions.applicable(RunActions.Action.DROP_CORRECTION, List.of(id)).isEmpty()) {
      return PageRenderer.seeOther(
              "/console/review?action=DROP_CORRECTION&run=" + id + "&back=" + path(id))
          .build();
    }
    return visit.refused(
        path(id), "Nothing was changed, because " + actions.whyNot(action, id) + ".");
  }

  /** Shows the request that the correction leads to, and sends it once that was seen. */
  @POST
  @Path("correction")
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @RolesAllowed(AccessRules.OPERATOR)
  public Response correct(
      @PathParam("id") long id,
      @FormParam("json") @DefaultValue("") String json,
      @FormParam("shown") @DefaultValue("") String seen)
      throws InterruptedException {
    try {
      String digest = Digest.of(json.strip());
      if (!digest.equals(seen)) {
        RequestPreview.Result preview = actions.preview(run(id), json, process.context());
        return page(
            id,
            shown ->
                visit.page(
                    "run",
                    "runs",
                    typed(shown, json)
                        .put("address", path(id))
                        .put("shown", digest)
                        .put("verdict", preview.verdict())
                        .put("request", preview.body())));
      }
      actions.correct(run(id), json, visit.actor());
      return visit.done(path(id), "The correction is sent.");
    } catch (HttpProblem problem) {
      return page(id, shown -> visit.refused(problem, path(id), "run", "runs", typed(shown, json)));
    }
  }

  private static ObjectNode typed(ObjectNode view, String json) {
    return view.put("draft", json).put("correctable", true).put("typed", true);
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @Path("calls/{call}")
  @RolesAllowed(AccessRules.OPERATOR)
  public Response decide(
      @PathParam("id") long id,
      @PathParam("call") String call,
      @FormParam("decision") JournalEntry.@Nullable Decision decision,
      @FormParam("reply") @DefaultValue("") String reply)
      throws InterruptedException {
    try {
      return decision != null
              && actions.decide(run(id).id(), call, decision, reply.getBytes(UTF_8), visit.actor())
          ? visit.done(path(id), "The run goes on.")
          : visit.refused(
              path(id), "Nothing was changed, because the run no longer asks about this call.");
    } catch (HttpProblem problem) {
      return page(
          id,
          shown ->
              visit.refused(
                  problem, path(id), "run", "runs", shown.put("reply", reply).put("typed", true)));
    }
  }

  @GET
  @Path("case")
  public Response saveAsCase(@PathParam("id") long id) {
    History.Run run = run(id);
    return Response.ok(
            new SavedCase(api, process, run, visit.setUpCase(run)).yaml().getBytes(UTF_8),
            MediaType.APPLICATION_OCTET_STREAM)
        .header(
            "Content-Disposition", "attachment; filename=" + run.flow() + "-" + id + ".test.yaml")
        .build();
  }

  private static String path(long id) {
    return "/console/runs/" + id;
  }

  /**
   * Renders the run's page. If the input is large, this first waits for the dispatcher's turn for
   * large bodies, so that only one such body is in memory at a time.
   */
  private Response page(long id, Function<ObjectNode, Response> render)
      throws InterruptedException {
    History.Run run = run(id);
    Supplier<Response> page = () -> render.apply(view.of(run).put("typed", false));
    boolean large =
        Stream.of(false, true)
            .flatMap(newest -> view.input(run, newest).stream())
            .anyMatch(input -> input.size() > LARGE_INPUT);
    return large
        ? api.dispatcher()
            .withLargeBody(TURN, page)
            .orElseThrow(
                () ->
                    new HttpProblem(
                        503, "Waybill is busy with other large mails. Try again in a minute."))
        : page.get();
  }

  private History.Run run(long id) {
    return api.store()
        .db()
        .read(sql -> History.run(sql, id))
        .orElseThrow(() -> new HttpProblem(404, "There is no run " + id + "."));
  }
}
