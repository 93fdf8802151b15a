package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.Json;
import waybill.testing.Ci;
import waybill.testing.MailServer;
import waybill.testing.Receiver;
import waybill.testing.TestDatabase;

class InvoiceFlowTest extends InvoiceWorld {
  @Test
  void manyRequestsArePacedAskedOnceEscalatedOnceAndAudited() {
    int count = Ci.size(4000, 200);
    long tenth = count / 10;
    start();
    String csv =
        IntStream.range(0, count)
            .mapToObj(
                n ->
                    "INV-"
                        + n
                        + ";V"
                        + n % 7
                        + ";"
                        + (n % 2 == 0 ? "1.000,00" : "1000,01")
                        + ";EUR\n")
            .collect(joining());
    ledger()
        .imports()
        .take(("Invoice;Vendor;Amount;Currency\n" + csv).getBytes(UTF_8), false, "admin");
    world.restart();
    awaitIntake();
    for (int step = 1; vendor.calls().size() < count; step++) {
      assertThat(step).isLessThan(1000);
      world.advance(Duration.ofSeconds(30));
      if (step % (count / 30) == 0) {
        world.restart();
      }
    }
    List<MailServer.Sent> mails =
        Stream.of("small", "large").flatMap(who -> asked(who).stream()).toList();
    IntStream.range(0, count)
        .filter(n -> n % 10 != 0)
        .parallel()
        .forEach(n -> assertThat(decide(mails.get(n), n % 3 != 0)).isTrue());
    world.advance(Duration.ofDays(5));
    world.restart();
    world.advance(Duration.ofDays(4));

    List<Receiver.Call> calls = vendor.calls();
    long minutes = Duration.between(calls.get(0).at(), calls.get(count - 1).at()).toMinutes() + 1;
    assertThat(vendor.refused()).isZero();
    assertThat(count / (20.0 * minutes)).isGreaterThanOrEqualTo(0.95);
    assertThat(mails.stream().map(MailServer.Sent::subject)).hasSize(count).doesNotHaveDuplicates();
    assertThat(asked("small")).hasSize(count / 2);
    assertThat(asked("owner").stream().map(MailServer.Sent::subject))
        .hasSize(count / 10)
        .doesNotHaveDuplicates();
    Map<Long, String> stories =
        ledger().auditBefore(InvoiceFilter.ALL, Long.MAX_VALUE, 100_000).stream()
            .filter(entry -> entry.hasNonNull("requestId"))
            .collect(
                groupingBy(
                    entry -> entry.path("requestId").asLong(),
                    Collectors.mapping(entry -> entry.path("event").asText(), joining(" < "))));
    assertThat(stories.values().stream().collect(groupingBy(story -> story, Collectors.counting())))
        .isEqualTo(
            Map.of(
                "approved < asked < received < uploaded",
                6 * tenth,
                "rejected < asked < received < uploaded",
                3 * tenth,
                "asked < escalated < asked < received < uploaded",
                tenth));
    assertThat(ledger().counts())
        .isEqualTo(
            Map.of(
                "Approved", count * 6 / 10, "Rejected", count * 3 / 10, "In progress", count / 10));
  }

  @Test
  void silenceEscalatesThenAlertsAndTheOwnerCanDecideAYearLater() {
    start();
    insert("Kite", "10", "Claimed"); // as a crash after the claim leaves it
    world.advance(Duration.ofDays(5).minusSeconds(1));
    assertThat(asked("owner")).isEmpty();
    world.advance(Duration.ofSeconds(1));
    assertThat(decide(asked("small").get(0), true)).as("the old link").isFalse();
    world.advance(Duration.ofDays(5));
    assertThat(world.alertText()).contains("owner@example.com has not answered either");

    world.advance(Duration.ofDays(365));
    assertThat(decide(asked("owner").get(0), false)).isTrue();
    assertThat(decide(asked("owner").get(0), true)).as("a second decision").isFalse();
    world.settle();
    assertThat(events())
        .containsExactly(
            "received",
            "asked small",
            "escalated owner",
            "asked owner",
            "unanswered owner",
            "rejected owner");
    assertThat(world.result(world.runs("invoice-approval").get(0).id()))
        .contains("\"decision\":\"rejected\"", "\"amount\":\"10.00\"");
  }

  @Test
  void aRowThatChangedWhileItWasOutIsAskedAnew() {
    start();
    insert("Kite", "10", "Pending");
    ledger().db().change(sql -> sql.update("update invoice_request set amount = 9000"));
    decide(asked("small").get(0), true);

    eventually(
        () ->
            assertThat(asked("large"))
                .singleElement()
                .satisfies(mail -> assertThat(mail.text()).contains("9000.00 EUR")));
    assertThat(ledger().counts()).doesNotContainKey("Approved");
    long first = world.runs("invoice-approval").get(1).id();
    world.awaitState(first, "done");
    assertThat(Json.parse(world.result(first)).path("decision").asText()).isEqualTo("changed");
    assertThat(events()).containsSequence("approved small", "changed");
  }

  @Test
  void aRouteWithNoRuleForAChangedRowIsHeldAndChangesNothing() throws IOException {
    world.editRoute("invoice-approval.camel.yaml", ", ifChanged: Pending", "");
    start();
    insert("Kite", "10", "Pending");
    ledger().db().change(sql -> sql.update("update invoice_request set amount = 9000"));
    decide(asked("small").get(0), true);
    world.settle();

    assertThat(world.runs("invoice-approval"))
        .singleElement()
        .satisfies(run -> assertThat(run.cause()).contains("has no ifChanged"));
    assertThat(ledger().counts()).containsOnlyKeys("In progress");
  }

  @Test
  void aCancelRetiresTheLinkAndIsAudited() {
    start();
    insert("Kite", "10", "Pending");
    long run = world.runs("invoice-approval").get(0).id();
    world.store().db().change(sql -> world.store().runs().cancelBy(sql, run, "ann"));
    assertThat(decide(asked("small").get(0), true)).isFalse();
    world.settle();

    assertThat(events()).containsExactly("received", "asked small", "cancelled ann");
    assertThat(ledger().counts()).containsOnlyKeys("Cancelled");
  }

  @Test
  void aChangeOfRulesIsAuditedAndMailedToThoseWhomItAddsOrRemoves() {
    start();
    setRules(RULES, "nobody, as nothing changes");
    setRules(RULES.replace("large@", "new@"), "someone");

    eventually(
        () ->
            assertThat(world.mail.sentTo("large@example.com"))
                .hasSize(2)
                .anyMatch(mail -> mail.text().contains("removed")));
    eventually(
        () ->
            assertThat(world.mail.sentTo("new@example.com"))
                .singleElement()
                .satisfies(mail -> assertThat(mail.text()).contains("someone", "50000.00 EUR")));
    world.settle();
    assertThat(world.mail.sentTo("small@example.com")).hasSize(1);
    assertThat(events()).containsExactly("rules-changed someone");
  }

  @Test
  void aFileImportsWholeOrNotAtAllAndARepeatAddsNothing() {
    start();
    assertThat(upload("1,Kite,10,EUR\n1,KITE ,10.00,EUR\n", false))
        .isEqualTo(new InvoiceImporter.Imported(1, 1, List.of()));
    assertThatThrownBy(() -> upload("2,Kite,5,EUR\n1,Kite,11,EUR", true))
        .hasMessage(
            "Nothing was imported: row 3: invoice 1 of Kite is already there with the amount 10.00 EUR, not 11.00 EUR. If that amount is wrong, cancel its run first");
    assertThatThrownBy(() -> upload("2,Kite,5,EUR\n3,Kite,5,EUR\n2,kite,6,EUR", true))
        .hasMessage(
            "Nothing was imported: row 4: invoice 2 of kite is in row 2 too, with 5.00 EUR instead of 6.00 EUR");
    assertThat(ledger().counts().values()).containsExactly(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"1,250 | 1250 | 1.25", "1.234 | 1234 | 1.234", "12,000 | 12000 | 12"})
  void theAdviceOnAnAmbiguousAmountWorks(String typed, BigDecimal thousands, BigDecimal decimals) {
    String advice =
        catchThrowable(() -> AmountParser.parse(typed, "EUR"))
            .getMessage()
            .replaceFirst(".*Write", "");
    assertThat(
            Pattern.compile("\\d[\\d.]*")
                .matcher(advice)
                .results()
                .map(amount -> AmountParser.parse(amount.group(), "EUR")))
        .usingElementComparator(BigDecimal::compareTo)
        .containsExactly(thousands, decimals);
  }

  @Test
  void theTablesCanLiveInTheBusinessesPostgresWhoseAuditIsAppendOnly() {
    TestDatabase.settings("invoices.db", TestDatabase.postgres()).forEach(world::set);
    start();
    insert("Kite", "10", "Pending");
    decide(asked("small").get(0), true);
    world.settle();

    assertThat(ledger().counts()).containsOnlyKeys("Approved");
    assertThat(world.count("invoice_request")).isZero();
    assertThatThrownBy(() -> ledger().db().change(sql -> sql.update("delete from approval_audit")))
        .hasMessageContaining("append-only");
  }
}
