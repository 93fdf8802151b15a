package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.api.Features;
import waybill.operate.console.ConsoleExtension;
import waybill.operate.console.ConsoleRequest;
import waybill.operate.console.RunList;
import waybill.operate.web.UploadPaths;

/** The invoices' share of the console's own pages, and what their pages and resources are given. */
@Singleton
final class InvoiceConsole implements ConsoleExtension {
  private static final int MOST_STUCK = 25;

  private final ApiServices api;
  private final InvoiceDatabase ledger;
  private final ConsoleRequest visit;

  InvoiceConsole(ApiServices api, InvoiceDatabase ledger, ConsoleRequest visit) {
    this.api = api;
    this.ledger = ledger;
    this.visit = visit;
  }

  @Produces
  @Singleton
  static InvoiceDatabase ledger(Features features) {
    return features.get(InvoiceFeature.class).ledger();
  }

  @Produces
  @Singleton
  static UploadPaths uploads() {
    return new UploadPaths(Set.of("/api/invoices/import", "/console/approvals/import"));
  }

  @Override
  public void addTo(String template, ObjectNode view) {
    ConsoleExtension.fill(view, "tabs", "invoice/tabs");
    if (template.equals("approvals")) {
      addProgress(view);
    } else if (template.equals("run") && view.path("flow").asText().equals(InvoiceRuns.FLOW)) {
      Store store = api.store();
      store
          .db()
          .read(sql -> new InvoiceRuns(store).requestOf(sql, view.path("id").asLong()))
          .ifPresent(
              request -> {
                ConsoleExtension.fill(view.put("invoice", request), "advice", "invoice/advice");
                ConsoleExtension.fill(view, "facts", "invoice/fact");
              });
    }
  }

  private void addProgress(ObjectNode view) {
    Store store = api.store();
    List<History.Run> stuck =
        store.db().read(sql -> new InvoiceRuns(store).stuck(sql, MOST_STUCK + 1));
    Map<String, Integer> counts = new TreeMap<>(ledger.counts());
    int total = counts.values().stream().mapToInt(n -> n).sum();
    view.put("total", total)
        .put("through", total - ledger.notAskedYet())
        .put("off", api.dispatcher().step(InvoiceRuns.FLOW).isEmpty())
        .put("paused", store.db().read(store.pauses()::paused).contains(InvoiceRuns.FLOW))
        .put("moreStuck", stuck.size() > MOST_STUCK)
        .set("stuck", RunList.rows(stuck.stream().limit(MOST_STUCK).toList(), visit));
    ArrayNode statuses = view.putArray("counts");
    counts.forEach(
        (status, count) ->
            statuses
                .addObject()
                .put("status", status)
                .put("query", URLEncoder.encode(status, UTF_8))
                .put("count", count));
    ConsoleExtension.fill(view, "notices", "invoice/notices");
    ConsoleExtension.fill(view, "summary", "invoice/progress");
    ConsoleExtension.fill(view, "details", "invoice/stuck");
  }

  @Override
  public List<ObjectNode> setUpCase(History.Run run) {
    return run.flow().equals(InvoiceRuns.FLOW)
        ? List.of(Json.object().set("rules", ledger.rules()))
        : List.of();
  }
}
