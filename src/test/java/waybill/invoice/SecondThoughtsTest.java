package waybill.invoice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;

/**
 * Requests that are handed over, follow a change of the rules, or are corrected and asked again.
 */
class SecondThoughtsTest extends InvoiceWorld {

  @Test
  void aHandOverRetiresTheLinkStartsTheTimeAnewAndIsAudited() {
    start();
    insert("Kite", "10", "Pending");
    world.advance(Duration.ofDays(4));
    ApprovalRequest before = open().get(0);
    assertThat(List.of(handOver(before, "deputy"), handOver(before, "other")))
        .containsExactly(true, false);
    assertThat(
            world
                .store()
                .db()
                .<Boolean>write(
                    sql ->
                        new ApprovalRequests(world.store()).decide(sql, before, true, "test", "")))
        .as("a page that was open")
        .isFalse();
    world.advance(Duration.ofDays(4));
    assertThat(asked("deputy"))
        .singleElement()
        .satisfies(
            mail ->
                assertThat(mail.text())
                    .contains("ann has handed", "small@example.com", "Away", "Amount: 10.00 EUR"));
    assertThat(row(1).approver()).isEqualTo("deputy@example.com");
    assertThat(asked("owner")).isEmpty();
    world.advance(Duration.ofDays(1));
    assertThat(events())
        .containsExactly(
            "received",
            "asked small",
            "handed-over ann",
            "asked deputy",
            "escalated owner",
            "asked owner");
    assertThat(ledger().auditOf(1).toString()).contains("no answer from deputy@example.com");
  }

  @Test
  void aReplacedApproversRequestsMoveAndSoDoesTheirEscalation() {
    start();
    insert("Kite", "10", "Pending");
    insert("Ink", "2000", "Pending");
    insert("Bau", "20", "Pending");
    handOver(open().get(2), "deputy");
    assertThat(setRules(RULES.replace("large@", "new@").replace("owner@", "head@"), "ann"))
        .isEqualTo(new RuleChanges.Followed(1, 0, 0));
    world.settle();
    assertThat(open())
        .extracting(ApprovalRequest::approver)
        .containsExactly("small@example.com", "new@example.com", "deputy@example.com");
    assertThat(decide(asked("new").get(0), true)).isTrue();
    world.advance(Duration.ofDays(5));
    assertThat(row(2).approver() + " " + row(2).status()).isEqualTo("new@example.com Approved");
    assertThat(asked("head")).hasSize(2);
    assertThat(asked("owner")).isEmpty();
  }

  @Test
  void theRoutesSayWhoGetsARequestAfterTheRulesChange() throws IOException {
    world.editRoute(
        "invoice-rules.camel.yaml", "else .approver end", "else \"audit@example.com\" end");
    start();
    insert("Ink", "2000", "Pending");
    setRules(RULES.replace("large@", "new@"), "ann");

    assertThat(open()).extracting(ApprovalRequest::approver).containsExactly("audit@example.com");
  }

  @Test
  void aRouteThatFailsToNameASuccessorIsReportedAndTheChangeIsKeptForLater() throws IOException {
    world.editRoute("invoice-rules.camel.yaml", "else .approver end", "else 7 end");
    start();
    insert("Ink", "2000", "Pending");
    assertThatThrownBy(() -> setRules(RULES.replace("large@", "new@"), "ann"))
        .hasMessageContaining("The rules are saved, but");
    world.advance(Duration.ofMinutes(11));
    assertThat(world.alertText())
        .contains("direct:invoice-successor gave neither a mail address nor null");

    world.route(
        "invoice-rules.camel.yaml", Files.readString(Path.of("routes/invoice-rules.camel.yaml")));
    world.restart();
    eventually(
        () ->
            assertThat(open())
                .extracting(ApprovalRequest::approver)
                .containsExactly("new@example.com"));
  }

  @Test
  void aRequestWithoutASuccessorHoldsUpNoOther() throws IOException {
    world.editRoute(
        "invoice-rules.camel.yaml",
        "else .approver end",
        "elif (variable(\"request\").amount | tonumber) == 2000 then 7 else .approver end");
    start();
    insert("Ink", "2000", "Pending");
    insert("Pens", "3000", "Pending");
    assertThatThrownBy(() -> setRules(RULES.replace("large@", "new@"), "ann"))
        .hasMessageContaining("the open request of run " + open().get(0).runId());

    assertThat(open())
        .extracting(ApprovalRequest::approver)
        .containsExactly(HandOvers.NOBODY, "new@example.com");
  }

  @Test
  void aFolderWithoutTheRoutesOfTheRulesGetsTheBuiltInOnes() throws IOException {
    world.editRoute("invoice-rules.camel.yaml", "# The approval rules", "#");
    Files.delete(world.folder.resolve("routes/invoice-rules.camel.yaml"));
    start();
    insert("Ink", "2000", "Pending");

    assertThat(setRules(RULES.replace("large@", "new@"), "ann"))
        .isEqualTo(new RuleChanges.Followed(1, 0, 0));
  }

  @Test
  void aRequestThatNoRuleCoversAnyMoreHasNobodyUntilOneDoesAlsoAfterACrash() {
    start();
    insert("Kite", "10", "Pending");
    ledger()
        .db()
        .change(
            sql -> { // as a crash right after the change leaves it
              sql.update(
                  "insert into approval_rule_change (changed_by, changed_at, rules_before) values ('ann', ?, ?)",
                  world.store().now(),
                  Json.text(ApprovalRule.json(ApprovalRule.all(sql))));
              sql.update("delete from approval_rule");
            });
    assertThat(decide(asked("small").get(0), true)).as("before the request has moved").isFalse();
    world.restart();
    eventually(
        () -> assertThat(open()).extracting(ApprovalRequest::holder).containsExactly("nobody"));
    world.advance(Duration.ofDays(12));
    assertThat(world.alertText()).contains("nobody may decide this request");
    assertThat(asked("owner")).isEmpty();

    assertThat(setRules(RULES, "ann")).isEqualTo(new RuleChanges.Followed(1, 0, 0));
    world.settle();
    assertThat(decide(asked("small").get(1), true)).isTrue();
    world.settle();
    assertThat(row(1).status()).isEqualTo("Approved");
    assertThat(world.runs(HandOvers.FLOW)).extracting(History.Run::state).containsOnly("done");
  }

  @Test
  void anUploadOffersWhatWasRejectedCancelledOrMistypedAndEachIsAskedAgainOnce() {
    start();
    upload(
        "rejected,Kite,10,EUR\ncancelled,Kite,20,EUR\nmistyped,Kite,30,EUT\napproved,Kite,40,EUR\nheld,Kite,50,USD",
        false);
    awaitIntake();
    asked("small").stream()
        .filter(mail -> !mail.subject().contains("cancelled"))
        .forEach(mail -> decide(mail, mail.subject().contains("approved")));
    world.settle();
    world.cancel(open().get(0).runId());
    world.settle();
    String file =
        "rejected,Kite,10,EUR\ncancelled,Kite,21,EUR\nmistyped,Kite,30,EUR\napproved,Kite,40,EUR\nheld,Kite,50,USD";
    assertThatThrownBy(() -> upload(file, false)).hasMessageContainingAll("row 3", "?again=true");
    List<InvoiceCorrections.Correction> offered =
        upload(file, true).again().stream().map(InvoiceImporter.Again::correction).toList();
    assertThat(offered).extracting(InvoiceCorrections.Correction::id).containsExactly(1L, 2L, 3L);
    assertThat(ledger().counts())
        .as("the upload alone")
        .isEqualTo(Map.of("Rejected", 1, "Cancelled", 1, "Held", 2, "Approved", 1));

    assertThat(ledger().corrections().askAgain(offered, "clerk")).isEqualTo(3);
    awaitIntake();
    assertThat(ledger().corrections().askAgain(offered, "clerk")).isZero();
    assertThat(open())
        .extracting(ApprovalRequest::gist)
        .containsExactlyInAnyOrder("10.00 EUR", "21.00 EUR", "30.00 EUR");
    assertThat(ledger().counts()).isEqualTo(Map.of("In progress", 3, "Held", 1, "Approved", 1));
    assertThat(world.runs("invoice-approval"))
        .filteredOn(run -> run.state().equals("held"))
        .hasSize(1);
    assertThat(events())
        .doesNotContain("cancelled clerk")
        .filteredOn("asked-again clerk"::equals)
        .hasSize(3);
    assertThat(
            ledger()
                .corrections()
                .askAgain(
                    List.of(InvoiceCorrections.Correction.of(4, row(4).pass(), "1", "EUR")),
                    "clerk"))
        .as("an approved one")
        .isZero();
  }
}
