package waybill.invoice;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.DeclaredComponent;
import waybill.durable.db.RouteConnections;
import waybill.durable.queue.FlowTraits;
import waybill.operate.api.Feature;

/** Plugs invoice approval into Waybill. */
public final class InvoiceFeature implements Feature {
  private static final String RULES_FILE = "invoice-rules.camel.yaml";

  private @Nullable InvoiceDatabase ledger;

  @Override
  public void install(Host host) {
    InvoiceDatabase tables = new InvoiceDatabase(host);
    ledger = tables;
    host.store().listeners().setRights(tables.rights());
    host.context()
        .getRegistry()
        .bind("invoices", DataSource.class, RouteConnections.to(tables::db));
    host.context()
        .addComponent(
            "invoice",
            DeclaredComponent.of(() -> new InvoiceEndpoint(tables, host.store().clock())));
    host.store().flows().declare("approval-notice", FlowTraits.Trait.HOUSEKEEPING);
    host.tasks()
        .every(
            Duration.ofMinutes(10),
            "approval-rules",
            () ->
                host.dispatcher()
                    .step(InvoiceRuns.FLOW)
                    .ifPresent(on -> tables.ruleChanges().follow()));
  }

  InvoiceDatabase ledger() {
    return requireNonNull(ledger, "the feature is not installed yet");
  }

  @Override
  public List<String> routeFiles() {
    return List.of(
        "invoice-approval.camel.yaml",
        RULES_FILE,
        "invoice-intake.camel.yaml",
        "invoice-approval.test.yaml",
        "mails/approval-notice.txt",
        "mails/invoice.txt");
  }

  @Override
  public List<String> neededRouteFiles(Set<String> inputs) {
    if (inputs.contains("durable:invoice-ask-owner")) {
      return List.of(RULES_FILE, "earlier/invoice-steps.camel.yaml");
    }
    return inputs.contains("durable:" + InvoiceRuns.FLOW) ? List.of(RULES_FILE) : List.of();
  }

  @Override
  public List<ConnectionProbe> probes() {
    return ledger()
        .apart()
        .map(own -> new ConnectionProbe("invoice database", "waybill.invoices.db.*", own::probe))
        .stream()
        .toList();
  }

  @Override
  public Map<String, BiConsumer<JsonNode, String>> caseSteps() {
    return Map.of("rules", (rules, who) -> ledger().ruleChanges().replace(rules, null, who));
  }

  @Override
  public void close() {
    ledger().close();
  }
}
