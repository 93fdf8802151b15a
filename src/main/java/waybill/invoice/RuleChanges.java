package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import waybill.base.Batches;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.history.ActivityEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.Store;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;

/**
 * Changes the rules, and applies the change to the requests that are under way. The rules and the
 * runs may be in two databases, so each change is marked in {@code approval_rule_change} once it
 * has been applied.
 */
public record RuleChanges(InvoiceDatabase ledger, Store store, InvoiceRights rights) {
  private static final int PAGE = 200;

  /**
   * What a change has done to the requests.
   *
   * @param moved open requests that went to another approver
   * @param unowned open requests that nobody has now
   * @param retried held requests that a rule now covers
   */
  public record Followed(int moved, int unowned, int retried) {}

  /** An open request that a change takes from its approver, and the person who gets it. */
  record Move(InvoiceRights.Question question, String to) {}

  /** The moves that those rules would cause, with nothing changed yet. */
  List<Move> preview(JsonNode json) {
    RuleHistory history = history().then(parse(json), store.now());
    List<Move> moves = new ArrayList<>();
    eachPageOfMoves(history, failure -> {}, moves::addAll);
    return moves;
  }

  private static List<ApprovalRule> parse(JsonNode json) {
    return InvalidInput.asProblem("The rules are unchanged: ", () -> ApprovalRule.parse(json));
  }

  private RuleHistory history() {
    return ledger.db().read(sql -> RuleHistory.since(sql, Instant.EPOCH));
  }

  /**
   * Replaces the rules.
   *
   * @param seen the {@link #version} that the person has edited, or null to replace any
   */
  public Followed replace(JsonNode json, @Nullable String seen, String who) {
    List<ApprovalRule> rules = parse(json);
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
                    "insert into approval_rule_change (changed_by, changed_at, rules_before) values (?, ?, ?)",
                    who,
                    store.now(),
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
    if (!ledger
        .db()
        .read(sql -> sql.exists("select 1 from approval_rule_change where not followed"))) {
      return new Followed(0, 0, 0);
    }
    RuleHistory history = history();
    List<HttpProblem> stuck = new ArrayList<>();
    List<Move> made = new ArrayList<>();
    eachPageOfMoves(
        history,
        stuck::add,
        moves ->
            made.addAll(
                store
                    .db()
                    .<List<Move>>write(
                        sql ->
                            moves.stream()
                                .filter(
                                    move -> rights.move(sql, move.question(), move.to(), history))
                                .toList())));
    if (history().last().id() != history.last().id()) {
      // A later change may have looked at these requests before they moved.
      made.forEach(move -> rights.review(move.question().ask().id()));
    }
    int retried =
        history.changes().stream()
            .filter(change -> !change.followed())
            .mapToInt(change -> retryHeldRequests(change, history.rules()))
            .sum();
    if (!stuck.isEmpty()) {
      throw stuck.get(0);
    }
    ledger
        .db()
        .change(
            sql ->
                sql.update(
                    "update approval_rule_change set followed = true where id <= ?",
                    history.last().id()));
    int unowned = (int) made.stream().filter(move -> move.to().equals(HandOvers.NOBODY)).count();
    return new Followed(made.size() - unowned, unowned, retried);
  }

  private void eachPageOfMoves(
      RuleHistory history, Consumer<HttpProblem> stuck, Consumer<List<Move>> action) {
    for (long last = 0; last >= 0; ) {
      long after = last;
      List<ApprovalRequest> page =
          store.db().read(sql -> new ApprovalRequests(store).unanswered(sql, null, after, PAGE));
      action.accept(
          store
              .db()
              .read(
                  sql -> page.stream().flatMap(ask -> rights.question(sql, ask).stream()).toList())
              .stream()
              .filter(question -> InvoiceRights.mustMove(question, history))
              .map(question -> new Move(question, rights.successor(question, history, stuck)))
              .filter(move -> !move.to().equalsIgnoreCase(move.question().ask().approver()))
              .toList());
      last = page.size() < PAGE ? -1 : page.get(PAGE - 1).id();
    }
  }

  private int retryHeldRequests(RuleHistory.Change change, List<ApprovalRule> now) {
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
                          ActivityEntry.recordForEach(
                              sql,
                              store.now(),
                              change.who(),
                              "added a rule that covers the invoice",
                              retried);
                          return retried.size();
                        }))
        .sum();
  }

  private static boolean isCovered(Invoice row, List<ApprovalRule> rules) {
    return rules.stream().anyMatch(rule -> rule.covers(row.amount(), row.currency()));
  }
}
