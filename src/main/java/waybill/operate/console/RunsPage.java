package waybill.operate.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.db.Database;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.operate.api.ApiServices;
import waybill.operate.api.ListQuery;
import waybill.operate.auth.AccessRules;

/** The list of runs, with its search and filters. */
@Path("/console/runs")
@RolesAllowed(AccessRules.VIEWER)
public final class RunsPage {
  static final List<String> FILTERS =
      List.of("q", "sender", "flow", "state", "startedBy", "from", "until", "own");
  private static final int PAGE = 50;
  private static final int MOST_COUNTED = 500;

  private final ApiServices api;
  private final ConsoleRequest visit;

  RunsPage(ApiServices api, ConsoleRequest visit) {
    this.api = api;
    this.visit = visit;
  }

  /**
   * Builds the search. It hides Waybill's own runs unless the filter asks for them, names a flow,
   * or names the run that started them.
   */
  static RunSearch search(ApiServices api, ListQuery query) {
    boolean all =
        Stream.of("own", "flow", "startedBy").anyMatch(name -> query.text(name).isPresent());
    return query.search(null).hiding(all ? Set.of() : RunList.ownFlows(api));
  }

  @GET
  public Response list(@Context UriInfo uri) {
    ListQuery query = visit.query(uri);
    Database db = api.store().db();
    RunSearch search = search(api, query);
    ObjectNode view = Json.object().put("indexing", search.usesWords() && !api.words().catchUp());
    Optional<Long> total = db.read(search::total);
    // If the stored counts cannot give a total for this filter, count up to MOST_COUNTED matches.
    RunSearch.Page counted =
        total.isPresent()
            ? new RunSearch.Page(List.of(), 0)
            : db.read(sql -> search.page(sql, Long.MAX_VALUE, MOST_COUNTED));
    List<History.Run> runs =
        total.isEmpty() && query.before() == Long.MAX_VALUE
            ? counted.runs()
            : db.read(sql -> search.page(sql, query.before(), PAGE + 1)).runs();
    view.put("filter", ConsoleRequest.filter(query, FILTERS, view))
        .put(
            "total",
            (counted.next() > 0 ? "More than " : "")
                + Plural.of(total.orElse((long) counted.runs().size()), "run"))
        .put("next", runs.size() > PAGE ? runs.get(PAGE - 1).id() : 0)
        .put("fixable", runs.size() > PAGE || runs.stream().anyMatch(run -> run.endedAt() == null));
    view.set(
        "flows",
        Json.of(
            new TreeSet<>(
                Stream.concat(db.read(RunSearch::flows).stream(), query.text("flow").stream())
                    .toList())));
    view.set("states", Json.of(History.STATES));
    view.set("runs", RunList.rows(runs.subList(0, Math.min(PAGE, runs.size())), visit));
    return visit.page("runs", "runs", view);
  }
}
