package waybill.operate.console;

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
import java.util.List;
import java.util.Optional;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.queue.StoreEntry;
import waybill.operate.api.ApiServices;
import waybill.operate.api.OperatorActions;
import waybill.operate.auth.AccessRules;

/**
 * Looks up, corrects and removes the entries of the store. A search is a POST, so that a key with a
 * person's name stays out of URLs.
 */
@Path(StorePage.PATH)
@RolesAllowed(AccessRules.OPERATOR)
public final class StorePage {
  static final String PATH = "/console/store";
  private static final int PAGE = 50;

  private final ApiServices api;
  private final OperatorActions actions;
  private final ConsoleRequest visit;

  StorePage(ApiServices api, OperatorActions actions, ConsoleRequest visit) {
    this.api = api;
    this.actions = actions;
    this.visit = visit;
  }

  @GET
  public Response list() {
    return find("", "");
  }

  /** Lists the keys that contain the text, and shows the entry with that key for editing. */
  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response find(
      @FormParam("text") @DefaultValue("") String text,
      @FormParam("key") @DefaultValue("") String key) {
    return visit.page("store", "activity", view(text, key).put("address", PATH));
  }

  @POST
  @Path("entry")
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response change(
      @FormParam("key") @DefaultValue("") String key,
      @FormParam("json") @DefaultValue("") String json,
      @FormParam("remove") boolean remove) {
    try {
      actions.changeEntry(key, remove ? null : json, visit.actor());
      return visit.done(PATH, remove ? "The entry is removed." : "The entry is saved.");
    } catch (HttpProblem problem) {
      return visit.refused(problem, PATH, "store", "activity", view("", key).put("json", json));
    }
  }

  private ObjectNode view(String text, String key) {
    Database db = api.store().db();
    List<String> keys = db.read(sql -> StoreEntry.keys(sql, text.strip(), "", PAGE + 1));
    String chosen =
        key.isEmpty() && !text.isBlank() && (keys.size() == 1 || keys.contains(text.strip()))
            ? keys.size() == 1 ? keys.get(0) : text.strip()
            : key;
    Optional<StoreEntry> entry = db.read(sql -> StoreEntry.find(sql, chosen));
    ObjectNode view =
        Json.object()
            .put("text", text)
            .put("key", chosen)
            .put("more", keys.size() > PAGE)
            .put("exists", entry.isPresent())
            .put("json", entry.map(found -> Json.indented(Json.parse(found.json()))).orElse(""))
            .put("changed", visit.time(entry.map(StoreEntry::changedAt).orElse(null)))
            .put("run", entry.map(StoreEntry::runId).orElse(0L));
    return view.set("names", Json.of(keys.stream().limit(PAGE).toList()));
  }
}
