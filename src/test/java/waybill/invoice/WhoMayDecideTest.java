package waybill.invoice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;
import waybill.testing.Ci;

/** An approver who has left decides nothing, and the request goes to one who may. */
class WhoMayDecideTest extends InvoiceWorld {
  private static final List<String> PEOPLE = List.of("anna", "bob", "cleo", "dirk", "eve");

  @BeforeEach
  void doNotWaitInOutages() throws IOException {
    world.withInstantRedelivery();
  }

  private static String rule(int upTo, String approver, String next) {
    return "{\"currency\": \"EUR\", \"upTo\": %d, \"approver\": \"%s@example.com\", \"escalateTo\": \"%s@example.com\"}"
        .formatted(upTo, approver, next);
  }

  private RuleChanges.Followed rules(String... rules) {
    world.advance(Duration.ofSeconds(1));
    RuleChanges.Followed followed = setRules(List.of(rules).toString(), "admin");
    world.advance(Duration.ofSeconds(1));
    return followed;
  }

  private List<String> holders() {
    return open().stream().map(ask -> ask.holder().replace("@example.com", "")).toList();
  }

  @Test
  void aRequestThatWasHandedToSomeoneMovesWhenSheIsReplaced() {
    start();
    insert("Ink", "10000", "Pending");
    handOver(open().get(0), "small");
    world.settle();
    rules(rule(1000, "bob", "owner"), rule(50000, "large", "owner"));
    assertThat(holders()).containsExactly("large");
    assertThat(decide(asked("small").get(0), true)).isFalse();

    handOver(open().get(0), "small");
    rules(rule(1000, "cleo", "owner"), rule(50000, "large", "owner"));
    assertThat(holders()).as("handed to her after she had left").containsExactly("small");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 6})
  void beingHerOwnEscalationAddressDoesNotKeepARequestWithAReplacedApprover(int days) {
    start();
    rules(rule(1000, "anna", "anna"));
    insert("Ink", "10", "Pending");
    world.advance(Duration.ofDays(days));
    rules(rule(1000, "bob", "anna"));
    assertThat(holders()).containsExactly("bob");
  }

  @Test
  void twoApproversWhoLeaveTogetherGetNothingAndThePreviewSaysSo() {
    start();
    rules(rule(1000, "anna", "bob"), rule(50000, "bob", "anna"));
    insert("Kite", "10", "Pending");
    insert("Ink", "2000", "Pending");
    assertThat(ledger().ruleChanges().preview(Json.parse("[" + rule(1000, "cleo", "cleo") + "]")))
        .extracting(RuleChanges.Move::to)
        .containsExactly("cleo@example.com", HandOvers.NOBODY);
    assertThat(holders()).containsExactly("anna", "bob");
    assertThat(rules(rule(1000, "cleo", "cleo"))).isEqualTo(new RuleChanges.Followed(1, 1, 0));
    assertThat(holders()).containsExactly("cleo", "nobody");
    assertThat(stuck()).singleElement().asString().contains("Ink", "handed over to nobody");
  }

  @Test
  void anEscalationThatNoRuleCoversIsNotAuditedAsAQuestionToTheOldOwner() {
    start();
    insert("Ink", "2000", "Pending");
    rules(rule(1000, "small", "owner"));
    world.advance(Duration.ofDays(6));
    assertThat(events()).endsWith("rules-changed admin", "handed-over admin", "held");

    handOver(open().get(0), "deputy");
    world.settle();
    world.advance(Duration.ofDays(6));
    assertThat(holders()).containsExactly("nobody");
    assertThat(events()).endsWith("asked deputy", "escalated owner", "handed-over admin", "held");
    assertThat(row(1).approver()).isEmpty();
    assertThat(asked("owner")).isEmpty();

    rules(rule(50000, "large", "owner"));
    assertThat(decide(asked("owner").get(0), true)).isTrue();
    world.settle();
    assertThat(events()).containsOnlyOnce("asked owner").endsWith("asked owner", "approved owner");
  }

  private List<String> stuck() {
    return world.store().db().read(sql -> new InvoiceRuns(world.store()).stuck(sql, 10)).stream()
        .map(History.Run::title)
        .toList();
  }

  @Test
  void anApproverWhoIsReplacedBetweenTheLookUpAndTheQuestionIsNotMailed() throws IOException {
    world.editRoute(
        "invoice-approval.camel.yaml",
        "- to: durable:invoice-ask\n",
        "- to: durable:invoice-ask?delay=1h\n");
    start();
    insert("Kite", "10", "Pending");
    rules(rule(1000, "bob", "owner"));
    world.advance(Duration.ofHours(1));
    assertThat(asked("small")).isEmpty();
    assertThat(decide(asked("bob").get(0), true)).isTrue();
    world.settle();
    assertThat(row(1).approver() + " " + row(1).status()).isEqualTo("bob@example.com Approved");
  }

  @Test
  void aMailboxThatRefusesIsListedAsStuckAndItsSuccessorsDecisionCounts() {
    world.smtp.answerInstead(
        sent -> sent.matches("(?s)RCPT TO:<(small|gone)@.*") ? "550 user unknown\r\n" : null);
    start();
    insert("Kite", "10", "Pending");
    assertThat(stuck()).hasSize(1);
    handOver(open().get(0), "gone");
    world.settle();
    assertThat(stuck()).singleElement().asString().endsWith("handed over to gone@example.com");
    handOver(open().get(0), "small");
    rules(rule(1000, "bob", "owner"));
    assertThat(stuck()).isEmpty();
    assertThat(decide(asked("bob").get(0), true)).isTrue();
    world.settle();
    assertThat(row(1).status()).isEqualTo("Approved");
    assertThat(events()).endsWith("approved bob");
  }

  @Test
  void whileMailIsDownTheListAndTheAuditNameTheSuccessorAndOnlySheIsMailed() {
    world.smtp.cut();
    start();
    insert("Kite", "10", "Pending");
    rules(rule(1000, "bob", "owner"));
    assertThat(row(1).approver()).isEqualTo("bob@example.com");
    assertThat(events()).endsWith("asked bob");
    world.smtp.mend();
    world.advance(Duration.ofHours(2));
    assertThat(asked("small")).isEmpty();
    assertThat(asked("bob")).hasSize(1);
  }

  /**
   * The model: whoever has left the rules since a request began, or since it was handed to them,
   * decides nothing. A request is with nobody only if no rule has anyone for it.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void inARandomHistoryNobodyWhoHasLeftDecides(long seed) {
    Random random = new Random(seed);
    Supplier<String> anyone = () -> PEOPLE.get(random.nextInt(PEOPLE.size()));
    start();
    List<String> named = List.of("small", "owner", "large", "owner");
    Map<String, Set<String>> mayHaveLeft = new HashMap<>();
    Map<String, String> decided = new HashMap<>();
    List<ApprovalRequest> links = new ArrayList<>();
    for (int turn = 0; turn < 40; turn++) {
      List<ApprovalRequest> open = open();
      links.addAll(open);
      switch (open.isEmpty() ? 0 : random.nextInt(10)) {
        case 0, 1 -> {
          insert("V" + turn, random.nextBoolean() ? "10" : "2000", "Pending");
          mayHaveLeft.put("Invoice A-1 from V" + turn, new HashSet<>(named));
        }
        case 2, 3 -> {
          named = Stream.generate(anyone).limit(random.nextInt(4) == 0 ? 2 : 4).toList();
          String low = rule(1000, named.get(0), named.get(1));
          rules(
              named.size() == 2
                  ? new String[] {low}
                  : new String[] {low, rule(50000, named.get(2), named.get(3))});
          for (Set<String> people : mayHaveLeft.values()) {
            people.addAll(named);
          }
        }
        case 4 -> {
          ApprovalRequest ask = open.get(random.nextInt(open.size()));
          String to = anyone.get();
          if (handOver(ask, to) && !named.contains(to)) {
            mayHaveLeft.get(ask.title()).remove(to);
          }
        }
        case 5 -> world.advance(Duration.ofDays(6));
        case 6 -> world.smtp.cut();
        case 7 -> world.smtp.mend();
        default -> {
          ApprovalRequest link =
              links.get(random.nextBoolean() ? links.size() - 1 : random.nextInt(links.size()));
          boolean counts =
              world
                  .store()
                  .db()
                  .write(
                      sql ->
                          new ApprovalRequests(world.store()).decide(sql, link, true, "test", ""));
          assertThat(counts).isEqualTo(open.contains(link) && !link.isWithNobody());
          if (counts) {
            assertThat(decided.put(link.title(), link.approver())).isNull();
          }
        }
      }
      world.advance(Duration.ofSeconds(1));
      for (ApprovalRequest ask : open()) {
        String who = ask.approver().replace("@example.com", "");
        assertThat(mayHaveLeft.get(ask.title()).contains(who) && !named.contains(who))
            .as("turn %d: %s has left", turn, who)
            .isFalse();
        assertThat(ask.isWithNobody() && (named.size() == 4 || ask.gist().startsWith("10.")))
            .as("turn %d: a covered request has nobody", turn)
            .isFalse();
      }
    }
    world.smtp.mend();
    world.advance(Duration.ofHours(2));
    assertThat(
            ledger()
                .auditBefore(new InvoiceFilter("", "", "approved"), Long.MAX_VALUE, 100)
                .stream()
                .collect(
                    Collectors.toMap(
                        entry -> "Invoice A-1 from " + entry.path("vendor").asText(),
                        entry -> entry.path("who").asText())))
        .isNotEmpty()
        .isEqualTo(decided);
  }

  @Test
  void anImportNamesEachBadRowOnALineOfItsOwn() {
    start();
    assertThatThrownBy(() -> upload("A,Kite,none,EUR\n".repeat(30), false))
        .satisfies(
            refusal ->
                assertThat(refusal.getMessage().lines())
                    .hasSize(31)
                    .last()
                    .asString()
                    .startsWith("row 31: "));
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Ci.size(3, 1));
  }
}
