package waybill.operate.console;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.base.Batches;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.operate.api.ApiServices;
import waybill.operate.api.ListQuery;
import waybill.operate.api.RunActions;
import waybill.operate.api.RunActions.Action;
import waybill.operate.auth.AccessRules;
import waybill.operate.web.PageRenderer;

/** Shows which runs an action would change, and then does it to exactly those that stay ticked. */
@Path("/console/review")
@RolesAllowed(AccessRules.OPERATOR)
public final class ReviewPage {
  /** The most runs that a page lists. The rest are counted, and their ids share one form field. */
  static final int MOST_LISTED = 200;

  private static final int PAGE = 1000;

  private final ApiServices api;
  private final RunActions actions;
  private final ConsoleRequest visit;

  ReviewPage(ApiServices api, RunActions actions, ConsoleRequest visit) {
    this.api = api;
    this.actions = actions;
    this.visit = visit;
  }

  /** How the page speaks of an action. */
  private record Wording(String verb, String effect, String passedOver, String done) {
    static Wording of(Action action) {
      return switch (action) {
        case RETRY ->
            new Wording(
                "Retry",
                "Each held or failing step is tried at once. No finished step is repeated. A mail that was held because of its sender is let in.",
                "have ended, are not stuck, or wait for a person to say whether a call arrived",
                "Retried");
        case CANCEL ->
            new Wording(
                "Cancel",
                "Nothing more is done for them, and what a saga has made is undone. This cannot be taken back.",
                "have ended, or are being stopped",
                "Cancelled");
        case RERUN ->
            new Wording(
                "Run again",
                "Each starts again from its stored input, under the same key. A mail that was held because of its sender is let in.",
                "have ended, are not stuck, have had an effect, or were corrected by a person. Each one's page says which",
                "Started again");
        case DROP_CORRECTION ->
            new Wording(
                "Drop the correction",
                "A person has corrected this run's JSON. If you go on, the correction is dropped and the old values are sent. To keep it, go back and send the correction again.",
                "cannot start again",
                "Started again from the original input");
      };
    }
  }

  /** The runs that the action would change, and the number of candidates that it leaves out. */
  private static final class Choice {
    private final List<History.Run> listed = new ArrayList<>();
    private final List<Long> further = new ArrayList<>();
    private final Map<String, Long> kinds = new TreeMap<>();
    private long passedOver;

    int size() {
      return listed.size() + further.size();
    }

    void add(History.Run run) {
      kinds.merge(run.state() + " in " + run.flow(), 1L, Long::sum);
      if (listed.size() < MOST_LISTED) {
        listed.add(run);
      } else {
        further.add(run.id());
      }
    }
  }

  /**
   * Shows the runs that the action would change. The candidates are the ticked runs or, if none is
   * ticked, all runs that match the filter in the query.
   */
  @GET
  public Response show(
      @QueryParam("action") @Nullable Action action,
      @QueryParam("run") List<String> ticked,
      @QueryParam("back") @Nullable String back,
      @Context UriInfo uri) {
    if (action == null) {
      return PageRenderer.seeOther("/console/runs").build();
    }
    ListQuery query = visit.query(uri);
    RunSearch search = RunsPage.search(api, query);
    boolean indexing = ticked.isEmpty() && search.usesWords() && !api.words().catchUp();
    Choice choice = new Choice();
    Batches.of(IdRanges.parse(ticked), PAGE)
        .forEach(
            ids -> consider(action, api.store().db().read(sql -> History.runs(sql, ids)), choice));
    for (long next = ticked.isEmpty() ? Long.MAX_VALUE : 0;
        next > 0 && choice.size() < IdRanges.MOST; ) {
      long before = next;
      RunSearch.Page page = api.store().db().read(sql -> search.page(sql, before, PAGE));
      consider(action, page.runs(), choice);
      next = page.next();
    }
    Wording wording = Wording.of(action);
    String filter = ConsoleRequest.filter(query, RunsPage.FILTERS, Json.object());
    ObjectNode view =
        Json.object()
            .put("action", action.name())
            .put("verb", wording.verb())
            .put("answer", wording.verb().toLowerCase(Locale.ROOT))
            .put("effect", wording.effect())
            .put("count", Plural.of(choice.size(), "run"))
            .put("full", choice.size() == IdRanges.MOST)
            .put("indexing", indexing)
            .put(
                "kinds",
                choice.kinds.entrySet().stream()
                    .map(kind -> kind.getValue() + " " + kind.getKey())
                    .collect(joining(", ")))
            .put(
                "passedOver",
                choice.passedOver == 0
                    ? ""
                    : "Left out: "
                        + Plural.of(choice.passedOver, "run")
                        + ". Those "
                        + wording.passedOver()
                        + ".")
            .put("further", IdRanges.text(choice.further))
            .put("furtherCount", Plural.of(choice.further.size(), "older run"))
            .put("back", back == null ? "/console/runs?" + filter : PageRenderer.local(back));
    return visit.page("review", "runs", view.set("runs", RunList.rows(choice.listed, visit)));
  }

  private void consider(Action action, List<History.Run> runs, Choice choice) {
    Set<Long> applicable =
        actions.applicable(
            action,
            runs.stream().filter(run -> run.endedAt() == null).map(History.Run::id).toList());
    choice.passedOver += runs.size() - applicable.size();
    runs.stream()
        .filter(run -> applicable.contains(run.id()))
        .limit(IdRanges.MOST - choice.size())
        .forEach(choice::add);
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response confirm(
      @FormParam("action") @Nullable Action action,
      @FormParam("run") List<String> ticked,
      @FormParam("back") @Nullable String back) {
    List<Long> ids = IdRanges.parse(ticked);
    if (action == null || ids.isEmpty()) {
      return visit.refused(
          PageRenderer.local(back), "Nothing was changed, because no run was ticked.");
    }
    long changed = actions.applyToAll(action, ids, visit.actor());
    String left =
        changed == ids.size()
            ? ""
            : " Left alone, having moved on since you saw the list: "
                + Plural.of(ids.size() - changed, "run")
                + ".";
    return visit.done(
        PageRenderer.local(back),
        Wording.of(action).done() + ": " + Plural.of(changed, "run") + "." + left);
  }
}
