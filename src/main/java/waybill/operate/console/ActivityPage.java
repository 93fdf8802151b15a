package waybill.operate.console;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import java.util.Map;
import waybill.base.Json;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.AccessRules;

/** The page that lists what people have done, newest first. */
@Path("/console/activity")
@RolesAllowed(AccessRules.VIEWER)
public final class ActivityPage {
  private static final int PAGE = 100;

  private final ApiServices api;
  private final ConsoleRequest visit;

  ActivityPage(ApiServices api, ConsoleRequest visit) {
    this.api = api;
    this.visit = visit;
  }

  @GET
  public Response list(@Context UriInfo uri) {
    long before = visit.query(uri).before();
    List<ActivityEntry> page =
        api.store().db().read(sql -> ActivityEntry.before(sql, before, PAGE));
    Map<Long, String> names =
        api
            .store()
            .db()
            .read(sql -> History.runs(sql, page.stream().map(ActivityEntry::runId).toList()))
            .stream()
            .collect(toMap(History.Run::id, RunList::name));
    ObjectNode view = Json.object().put("next", page.size() < PAGE ? 0 : page.get(PAGE - 1).id());
    view.putArray("activity")
        .addAll(
            page.stream()
                .map(each -> row(each, visit).put("name", names.getOrDefault(each.runId(), "")))
                .toList());
    return visit.page("activity", "activity", view);
  }

  static ObjectNode row(ActivityEntry activity, ConsoleRequest visit) {
    return Json.object()
        .put("at", visit.time(activity.at()))
        .put("who", activity.who())
        .put("what", activity.what())
        .put("run", activity.runId());
  }
}
