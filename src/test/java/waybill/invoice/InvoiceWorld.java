package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import waybill.base.Json;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;
import waybill.testing.InProcess;
import waybill.testing.MailServer;
import waybill.testing.Vendor;

/** The invoice flow in the test's JVM, with two rules. */
abstract class InvoiceWorld {
  static final String RULES =
      """
      [{"currency": "EUR", "upTo": 1000, "approver": "small@example.com", "escalateTo": "owner@example.com"},
       {"currency": "eur", "upTo": "50.000,00", "approver": "large@example.com", "escalateTo": "owner@example.com"}]""";

  @AutoClose final InProcess world = new InProcess();
  final Vendor vendor = world.own(new Vendor(world.clock, 20, Duration.ofMinutes(1)));

  InvoiceDatabase ledger() {
    return world.waybill().features().get(InvoiceFeature.class).ledger();
  }

  void start() {
    world.set("vendor.url", vendor.url() + "/vendors");
    try {
      world.editRoute(
          "invoice-intake.camel.yaml", "delay: 200", "delay: 20\n        initialDelay: 0");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    world.start();
    setRules(RULES, "admin");
  }

  /** Inserts as another program would, and waits for the intake. */
  void insert(String vendorName, String amount, String status) {
    ledger()
        .db()
        .change(
            sql ->
                sql.update(
                    "insert into invoice_request (vendor, invoice, amount, currency, status) values (?, 'A-1', ?, 'eur', ?)",
                    vendorName,
                    new BigDecimal(amount),
                    status));
    awaitIntake();
  }

  void awaitIntake() {
    eventually(() -> assertThat(ledger().counts()).doesNotContainKeys("Pending", "Claimed"));
    world.settle();
  }

  List<MailServer.Sent> asked(String who) {
    return world.mail.sentTo(who + "@example.com").stream()
        .filter(mail -> mail.subject().startsWith("Approval needed"))
        .toList();
  }

  boolean decide(MailServer.Sent mail, boolean approved) {
    String token = mail.text().replaceFirst("(?s).*?/approve/(\\S+).*", "$1");
    ApprovalRequests asks = new ApprovalRequests(world.store());
    return world
        .store()
        .db()
        .write(
            sql ->
                asks.byToken(sql, token)
                    .filter(ask -> asks.decide(sql, ask, approved, "test", "a comment"))
                    .isPresent());
  }

  List<ApprovalRequest> open() {
    return world
        .store()
        .db()
        .read(sql -> new ApprovalRequests(world.store()).unanswered(sql, null, 0, 100));
  }

  boolean handOver(ApprovalRequest ask, String to) {
    return world
        .store()
        .db()
        .write(
            sql ->
                new HandOvers(world.store())
                    .handOver(sql, ask, to + "@example.com", "ann", "Away"));
  }

  Invoice row(long id) {
    return ledger().db().read(sql -> Invoice.byId(sql, id)).orElseThrow();
  }

  List<String> events() {
    return ledger().auditBefore(InvoiceFilter.ALL, Long.MAX_VALUE, 100).stream()
        .sorted(Comparator.comparing(entry -> entry.path("id").asLong()))
        .map(
            entry ->
                (entry.path("event").asText()
                        + " "
                        + entry.path("who").asText("").replace("@example.com", ""))
                    .strip())
        .skip(1)
        .toList();
  }

  RuleChanges.Followed setRules(String rules, String who) {
    return ledger().ruleChanges().replace(Json.parse(rules), null, who);
  }

  InvoiceImporter.Imported upload(String rows, boolean mayCorrect) {
    return ledger()
        .imports()
        .take(("invoice,vendor,amount,currency\n" + rows).getBytes(UTF_8), mayCorrect, "clerk");
  }
}
