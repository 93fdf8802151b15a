package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import waybill.base.Batches;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.db.Sql;
import waybill.durable.history.ActivityEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.Store;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;

/**
 * Changes the rules, and applies the change to the requests that are under way. The rules and the
 * runs may be in two databases, so each change stays in {@code approval_rule_change} until it has
 * been applied.
 */
public record RuleChanges(InvoiceDatabase ledger, Store store, SuccessorRoute successors) {
  private static final int PAGE = 200;

  /**
   * What a change has done to the requests.
   *
   * @param moved open requests that went to another approver
   * @param retried held requests that a rule now covers
   */
  public record Followed(int moved, int retried) {}

  private record Change(long id, String who, List<ApprovalRule> before) {}

  /**
   * Replaces the rules.
   *
   * @param seen the {@link #version} that the person has edited, or null to replace any
   */
  public Followed replace(JsonNode json, @Nullable String seen, String who) {
    List<ApprovalRule> rules =
        InvalidInput.asProblem("The rules are unchanged: ", () -> ApprovalRule.parse(json));
    Database db = ledger.db();
    boolean current =
        db.write(
            sql -> {
              if (db.shared()) {
                // Without the lock, the rules of two simultaneous changes would be merged.
                sql.update("lock table approval_rule in exclusive mode");
              }
              List<ApprovalRule> before = ApprovalRule.all(sql);
              boolean fits = seen == null || seen.equals(version(ApprovalRule.json(before)));
              if (fits && !before.equals(rules)) {
                ApprovalRule.replace(sql, before, rules, who, store.now());
                sql.update(
                    "insert into approval_rule_change (changed_by, rules_before) values (?, ?)",
                    who,
                    Json.text(ApprovalRule.json(before)));
              }
              return fits || before.equals(rules);
            });
    if (!current) {
      throw new HttpProblem(
          409,
          "The rules are unchanged, because someone else has changed them since you read them.");
    }
    return follow();
  }

  /**
   * A digest of the rules, by which a save can tell that they have changed since they were read.
   */
  public static String version(ArrayNode rules) {
    return Digest.of(Json.text(rules));
  }

  /**
   * Applies each noted change to the open and the held requests. It is safe to repeat. A request
   * that cannot be moved holds up no other: its change stays noted, and this throws at the end.
   */
  public Followed follow() {
    int moved = 0;
    int retried = 0;
    List<HttpProblem> stuck = new ArrayList<>();
    for (Change change : ledger.db().read(RuleChanges::noted)) {
      List<ApprovalRule> now = ledger.db().read(ApprovalRule::all);
      moved += moveOpenRequests(change, now, stuck::add);
      retried += retryHeldRequests(change, now);
      if (stuck.isEmpty()) {
        ledger
            .db()
            .change(
                sql -> sql.update("delete from approval_rule_change where id = ?", change.id()));
      }
    }
    if (!stuck.isEmpty()) {
      throw stuck.get(0);
    }
    return new Followed(moved, retried);
  }

  private static List<Change> noted(Sql sql) {
    return sql.list(
        "select * from approval_rule_change order by id",
        row ->
            new Change(
                row.number("id"),
                row.text("changed_by"),
                Json.parse(row.text("rules_before"))
                    .valueStream()
                    .map(ApprovalRule::stored)
                    .toList()));
  }

  private int moveOpenRequests(Change change, List<ApprovalRule> now, Consumer<HttpProblem> stuck) {
    JsonNode rulesBefore = ApprovalRule.json(change.before());
    JsonNode rulesNow = ApprovalRule.json(now);
    int moved = 0;
    for (long last = 0; last >= 0; ) {
      long after = last;
      List<ApprovalRequest> page =
          store.db().read(sql -> new ApprovalRequests(store).unanswered(sql, null, after, PAGE));
      Map<ApprovalRequest, String> moves = new LinkedHashMap<>();
      for (ApprovalRequest ask : page) {
        try {
          successors.of(ask, rulesBefore, rulesNow).ifPresent(to -> moves.put(ask, to));
        } catch (HttpProblem e) {
          stuck.accept(e);
        }
      }
      moved +=
          store
              .db()
              .<Long>write(
                  sql ->
                      moves.entrySet().stream()
                          .filter(
                              move ->
                                  new HandOvers(store)
                                      .handOver(
                                          sql,
                                          move.getKey(),
                                          move.getValue(),
                                          change.who(),
                                          "The approval rules have changed."))
                          .count())
              .intValue();
      last = page.size() < PAGE ? -1 : page.get(PAGE - 1).id();
    }
    return moved;
  }

  private int retryHeldRequests(Change change, List<ApprovalRule> now) {
    List<Long> runs = new ArrayList<>();
    new InvoiceRuns(store)
        .heldByRequest()
        .forEach(
            (request, run) ->
                ledger
                    .db()
                    .read(sql -> Invoice.byId(sql, request))
                    .filter(
                        row ->
                            row.status().equals("Held")
                                && isCovered(row, now)
                                && !isCovered(row, change.before()))
                    .ifPresent(row -> runs.add(run)));
    return Batches.of(runs, PAGE).stream()
        .mapToInt(
            ids ->
                store
                    .db()
                    .write(
                        sql -> {
                          Set<Long> retried = new ManualRetries(store).retryAll(sql, ids);
                          retried.forEach(
                              id ->
                                  ActivityEntry.record(
                                      sql,
                                      store.now(),
                                      change.who(),
                                      "added a rule that covers the invoice",
                                      id));
                          return retried.size();
                        }))
        .sum();
  }

  private static boolean isCovered(Invoice row, List<ApprovalRule> rules) {
    return rules.stream().anyMatch(rule -> rule.covers(row.amount(), row.currency()));
  }
}
