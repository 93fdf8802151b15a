package waybill.invoice;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.db.Sql;

/**
 * The rules, and what they were before each change. A person is barred from a request if they have
 * lost a right that bears on it since the request began, or since it was handed to them. So an
 * approver whom a route or an operator has chosen outside the rules keeps a request.
 */
record RuleHistory(List<ApprovalRule> rules, List<Change> changes) {
  /** A change is followed once the open and the held requests have been adapted to it. */
  record Change(long id, String who, Instant at, List<ApprovalRule> before, boolean followed) {}

  /** What the rights to one request depend on. */
  record Request(BigDecimal amount, String currency, boolean escalated, Instant since) {}

  private enum Right {
    /** The rules name the person at all. */
    NAMED,
    APPROVES,
    /** A rule that covers the request names the person. */
    COVERS,
    /** It names them as the approver or, once the request has escalated, as the one asked next. */
    IS_DUE
  }

  /** Reads the changes from that time on, oldest first. */
  static RuleHistory since(Sql sql, Instant time) {
    // The rules are read first, so that no change that has led to them is missing.
    List<ApprovalRule> rules = ApprovalRule.all(sql);
    return new RuleHistory(
        rules,
        sql.list(
            "select * from approval_rule_change where changed_at >= ? order by id",
            row ->
                new Change(
                    row.number("id"),
                    row.text("changed_by"),
                    row.time("changed_at"),
                    Json.parse(row.text("rules_before"))
                        .valueStream()
                        .map(ApprovalRule::stored)
                        .toList(),
                    row.flag("followed")),
            time));
  }

  /** The history as it would be after a change to those rules. */
  RuleHistory then(List<ApprovalRule> next, Instant now) {
    return new RuleHistory(
        next,
        Stream.concat(changes.stream(), Stream.of(new Change(0, "", now, rules, false))).toList());
  }

  Change last() {
    return changes.get(changes.size() - 1);
  }

  /** The approver of the rule that applies stays, if the rule has no better person. */
  boolean bars(String person, Request request) {
    return hasLost(person, request)
        && rules.stream()
            .filter(rule -> rule.covers(request.amount(), request.currency()))
            .limit(1)
            .noneMatch(
                rule ->
                    rule.approver().equalsIgnoreCase(person)
                        && hasLost(rule.escalateTo(), request));
  }

  private boolean hasLost(String person, Request request) {
    Set<Right> now = rights(rules, person, request);
    return changes.stream()
        .anyMatch(
            change ->
                !change.at().isBefore(request.since())
                    && !now.containsAll(rights(change.before(), person, request)));
  }

  /** Those whom the rules name, but who are barred from the request. */
  List<String> barred(Request request) {
    return rules.stream()
        .flatMap(rule -> Stream.of(rule.approver(), rule.escalateTo()))
        .distinct()
        .filter(person -> bars(person, request))
        .toList();
  }

  private static Set<Right> rights(List<ApprovalRule> rules, String person, Request request) {
    Set<Right> rights = EnumSet.noneOf(Right.class);
    for (ApprovalRule rule : rules) {
      boolean approves = rule.approver().equalsIgnoreCase(person);
      boolean follows = rule.escalateTo().equalsIgnoreCase(person);
      if (approves) {
        rights.add(Right.APPROVES);
      }
      if (approves || follows) {
        rights.add(Right.NAMED);
        if (rule.covers(request.amount(), request.currency())) {
          rights.add(Right.COVERS);
          if (request.escalated() ? follows : approves) {
            rights.add(Right.IS_DUE);
          }
        }
      }
    }
    return rights;
  }
}
