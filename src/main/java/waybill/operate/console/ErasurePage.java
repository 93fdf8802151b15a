package waybill.operate.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Collection;
import java.util.List;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.history.Erasure;
import waybill.durable.history.History;
import waybill.durable.queue.StoreEntry;
import waybill.operate.alert.AlertRaiser;
import waybill.operate.api.ApiServices;
import waybill.operate.api.OperatorActions;
import waybill.operate.auth.AccessRules;

/** Finds a person's runs, shows them, and empties exactly those that stay ticked. */
@Path(ErasurePage.PATH)
@RolesAllowed(AccessRules.OPERATOR)
public final class ErasurePage {
  static final String PATH = "/console/erasure";

  private final ApiServices api;
  private final OperatorActions actions;
  private final ConsoleRequest visit;

  ErasurePage(ApiServices api, OperatorActions actions, ConsoleRequest visit) {
    this.api = api;
    this.actions = actions;
    this.visit = visit;
  }

  @GET
  public Response form() {
    return visit.page("erasure", "activity", view(""));
  }

  /**
   * Shows what would be erased, and changes nothing. It is a POST so that the person's name stays
   * out of URLs, which are logged.
   */
  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response preview(@FormParam("text") @DefaultValue("") String text) {
    ObjectNode view = view(text).put("address", PATH);
    try {
      Erasure.Found found = api.erasure().find(text);
      if (found.finished().isEmpty()
          && found.unfinished().isEmpty()
          && found.signals().isEmpty()
          && found.entries().isEmpty()
          && found.unreadable().isEmpty()) {
        throw new HttpProblem(
            422,
            "No run has all of these words in one record, so there is nothing to erase. Each word must match as a whole.");
      }
      return visit.page("erasure", "activity", describe(found, view));
    } catch (HttpProblem problem) {
      return visit.refused(problem, PATH, "erasure", "activity", view);
    }
  }

  private static ObjectNode view(String text) {
    return Json.object().put("text", text).put("found", false).put("kept", Erasure.KEPT);
  }

  private ObjectNode describe(Erasure.Found found, ObjectNode view) {
    List<Long> finished = found.finished().stream().limit(IdRanges.MOST).toList();
    int listed = Math.min(finished.size(), ReviewPage.MOST_LISTED);
    ArrayNode runs = rows(finished, found);
    runs.forEach(
        run -> {
          if (found.related().contains(run.path("id").asLong())) {
            ((ObjectNode) run)
                .put(
                    "cause",
                    run.path("flow").asText().equals(AlertRaiser.FLOW)
                        ? "This alert names one of these runs."
                        : "This run has started one of these runs.");
          }
        });
    view.set("runs", runs);
    ArrayNode entries = view.putArray("entries");
    found.entries().stream()
        .limit(ReviewPage.MOST_LISTED)
        .forEach(
            id ->
                api.store()
                    .db()
                    .read(sql -> StoreEntry.byId(sql, id))
                    .ifPresent(
                        entry ->
                            entries
                                .addObject()
                                .put("id", id)
                                .put("key", entry.key())
                                .put("value", Causes.line(entry.json()))));
    view.put("furtherEntries", found.entries().size() - entries.size());
    view.set("unfinished", rows(found.unfinished(), found));
    view.put("unreadableCount", Plural.of(found.unreadable().size(), "run"))
        .set("unreadable", rows(found.unreadable(), found));
    return view.put("found", true)
        .put("count", Plural.of(finished.size(), "run"))
        .put("unfinishedCount", Plural.of(found.unfinished().size(), "run"))
        .put("further", IdRanges.text(finished.subList(listed, finished.size())))
        .put("furtherCount", Plural.of(finished.size() - listed, "newer run"))
        .put("signals", IdRanges.text(found.signals()))
        .put("signalCount", Plural.of(found.signals().size(), "signal"));
  }

  private ArrayNode rows(Collection<Long> all, Erasure.Found found) {
    List<Long> ids = all.stream().limit(ReviewPage.MOST_LISTED).toList();
    ArrayNode rows = RunList.rows(api.store().db().read(sql -> History.runs(sql, ids)), visit);
    rows.forEach(
        row ->
            ((ObjectNode) row)
                .put("matched", found.excerpts().getOrDefault(row.path("id").asLong(), "")));
    return rows;
  }

  @POST
  @Path("confirm")
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response erase(
      @FormParam("run") List<String> runs,
      @FormParam("signals") List<String> signals,
      @FormParam("entry") List<String> entries) {
    List<Long> erased =
        actions.erase(
            IdRanges.parse(runs), IdRanges.parse(signals), IdRanges.parse(entries), visit.actor());
    if (erased.isEmpty() && signals.isEmpty() && entries.isEmpty()) {
      return visit.refused(
          PATH,
          runs.isEmpty()
              ? "Nothing was erased, because nothing was ticked."
              : "These runs were empty already.");
    }
    return visit.done(
        PATH,
        "Erased: "
            + Plural.of(erased.size(), "run")
            + (entries.isEmpty() ? "" : ", the ticked entries of the store")
            + (signals.isEmpty() ? "." : ", and the signals that no unfinished run needs."));
  }
}
