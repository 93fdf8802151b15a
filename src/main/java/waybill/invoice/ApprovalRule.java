package waybill.invoice;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.connect.account.AddressParser;
import waybill.durable.db.Sql;

/**
 * Names who approves amounts up to and including a limit, and who is asked if they do not answer.
 */
record ApprovalRule(String currency, BigDecimal upTo, String approver, String escalateTo) {
  private static final int MOST = 1000;

  static List<ApprovalRule> parse(JsonNode json) {
    if (!json.isArray() || json.size() > MOST) {
      throw new InvalidInput(
          "the rules are a list of up to "
              + MOST
              + " objects with currency, upTo, approver and escalateTo");
    }
    List<ApprovalRule> rules = new ArrayList<>();
    for (JsonNode entry : json) {
      try {
        String currency = AmountParser.currency(entry.path("currency").asText());
        ApprovalRule rule =
            new ApprovalRule(
                currency,
                AmountParser.of(entry.path("upTo"), currency),
                address(entry, "approver"),
                address(entry, "escalateTo"));
        if (rules.stream().anyMatch(other -> other.limit().equals(rule.limit()))) {
          throw new InvalidInput("an earlier rule is for " + rule.limit() + " too");
        }
        rules.add(rule);
      } catch (InvalidInput e) {
        throw new InvalidInput("rule " + (rules.size() + 1) + ": " + e.getMessage());
      }
    }
    return rules.stream()
        .sorted(Comparator.comparing(ApprovalRule::currency).thenComparing(ApprovalRule::upTo))
        .toList();
  }

  /**
   * Reads a rule that {@link #json} wrote, without checking it. Another program may have stored a
   * rule that {@link #parse} would refuse.
   */
  static ApprovalRule stored(JsonNode json) {
    return new ApprovalRule(
        json.path("currency").asText(),
        AmountParser.plain(json.path("upTo").decimalValue()),
        json.path("approver").asText(),
        json.path("escalateTo").asText());
  }

  boolean covers(BigDecimal amount, String inCurrency) {
    return currency.equals(inCurrency) && upTo.compareTo(amount) >= 0;
  }

  private static String address(JsonNode entry, String name) {
    String address = entry.path(name).asText().strip();
    if (!AddressParser.isMail(address)) {
      throw new InvalidInput(name + " is not a mail address");
    }
    return address;
  }

  static List<ApprovalRule> all(Sql sql) {
    return sql.list(
        "select * from approval_rule order by currency, up_to",
        row ->
            new ApprovalRule(
                row.text("currency"),
                AmountParser.plain(new BigDecimal(row.text("up_to"))),
                row.text("approver"),
                row.text("escalate_to")));
  }

  /** Replaces the rules. The audit entry and the notices to approvers commit with them. */
  static void replace(
      Sql sql, List<ApprovalRule> before, List<ApprovalRule> rules, String who, Instant now) {
    sql.update("delete from approval_rule");
    rules.forEach(
        rule ->
            sql.update(
                "insert into approval_rule values (?, ?, ?, ?)",
                rule.currency,
                rule.upTo,
                rule.approver,
                rule.escalateTo));
    ObjectNode change = Json.object();
    change.set("before", json(before));
    change.set("after", json(rules));
    AuditLog.append(sql, now, Json.object(), "rules-changed", who, Json.text(change));
    Stream.concat(before.stream(), rules.stream())
        .map(rule -> rule.approver.toLowerCase(Locale.ROOT))
        .distinct()
        .filter(approver -> !limits(before, approver).equals(limits(rules, approver)))
        .forEach(
            approver ->
                sql.update(
                    "insert into approval_notice values (?, ?, ?, ?)",
                    UUID.randomUUID().toString(),
                    approver,
                    who,
                    limits(rules, approver)));
  }

  private static String limits(List<ApprovalRule> rules, String approver) {
    return rules.stream()
        .filter(rule -> rule.approver.equalsIgnoreCase(approver))
        .map(ApprovalRule::limit)
        .collect(joining(", "));
  }

  String inWords() {
    return "up to " + limit() + " by " + approver + ", then by " + escalateTo;
  }

  private String limit() {
    return upTo.toPlainString() + " " + currency;
  }

  static ArrayNode json(List<ApprovalRule> rules) {
    ArrayNode json = Json.array();
    rules.forEach(
        rule ->
            json.addObject()
                .put("currency", rule.currency)
                .put("upTo", rule.upTo)
                .put("approver", rule.approver)
                .put("escalateTo", rule.escalateTo));
    return json;
  }
}
