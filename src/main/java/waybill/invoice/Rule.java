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
import waybill.connect.account.Addresses;
import waybill.durable.db.Sql;

/**
 * Names who approves amounts up to and including a limit, and who is asked if they do not answer.
 */
record Rule(String currency, BigDecimal upTo, String approver, String escalateTo) {
  private static final int MOST = 1000;

  static List<Rule> parse(JsonNode json) {
    if (!json.isArray() || json.size() > MOST) {
      throw new Refusal(
          "the rules are a list of up to "
              + MOST
              + " objects with currency, upTo, approver and escalateTo");
    }
    List<Rule> rules = new ArrayList<>();
    for (JsonNode entry : json) {
      try {
        String currency = Amounts.currency(entry.path("currency").asText());
        Rule rule =
            new Rule(
                currency,
                Amounts.of(entry.path("upTo"), currency),
                address(entry, "approver"),
                address(entry, "escalateTo"));
        if (rules.stream().anyMatch(other -> other.limit().equals(rule.limit()))) {
          throw new Refusal("an earlier rule is for " + rule.limit() + " too");
        }
        rules.add(rule);
      } catch (Refusal e) {
        throw new Refusal("rule " + (rules.size() + 1) + ": " + e.getMessage());
      }
    }
    return rules.stream()
        .sorted(Comparator.comparing(Rule::currency).thenComparing(Rule::upTo))
        .toList();
  }

  /**
   * Reads a rule that {@link #json} wrote, without checking it. Another program may have stored a
   * rule that {@link #parse} would refuse.
   */
  static Rule stored(JsonNode json) {
    return new Rule(
        json.path("currency").asText(),
        Amounts.plain(json.path("upTo").decimalValue()),
        json.path("approver").asText(),
        json.path("escalateTo").asText());
  }

  boolean covers(BigDecimal amount, String inCurrency) {
    return currency.equals(inCurrency) && upTo.compareTo(amount) >= 0;
  }

  private static String address(JsonNode entry, String name) {
    String address = entry.path(name).asText().strip();
    if (!Addresses.isMail(address)) {
      throw new Refusal(name + " is not a mail address");
    }
    return address;
  }

  static List<Rule> all(Sql sql) {
    return sql.list(
        "select * from approval_rule order by currency, up_to",
        row ->
            new Rule(
                row.text("currency"),
                Amounts.plain(new BigDecimal(row.text("up_to"))),
                row.text("approver"),
                row.text("escalate_to")));
  }

  /** Replaces the rules. The audit entry and the notices to approvers commit with them. */
  static void replace(Sql sql, List<Rule> before, List<Rule> rules, String who, Instant now) {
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
    Audit.append(sql, now, Json.object(), "rules-changed", who, Json.text(change));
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

  private static String limits(List<Rule> rules, String approver) {
    return rules.stream()
        .filter(rule -> rule.approver.equalsIgnoreCase(approver))
        .map(Rule::limit)
        .collect(joining(", "));
  }

  private String limit() {
    return upTo.toPlainString() + " " + currency;
  }

  static ArrayNode json(List<Rule> rules) {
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
