package waybill.invoice;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import java.util.Comparator;
import java.util.List;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.HandOvers;
import waybill.operate.auth.AccessRules;
import waybill.operate.console.ConsoleRequest;

/** Who approves which amounts. */
@Path(RulesPage.PATH)
@RolesAllowed(AccessRules.VIEWER)
public final class RulesPage {
  static final String PATH = "/console/approvals/rules";
  private static final int MOST_LISTED = 200;
  private static final List<String> FIELDS = List.of("currency", "upTo", "approver", "escalateTo");

  private final InvoiceDatabase ledger;
  private final ConsoleRequest visit;

  RulesPage(InvoiceDatabase ledger, ConsoleRequest visit) {
    this.ledger = ledger;
    this.visit = visit;
  }

  @GET
  public Response show() {
    ArrayNode rules = ledger.rules();
    return visit.page(
        "invoice/rules", "approvals", view(editable(rules), RuleChanges.version(rules)));
  }

  /** Saves the rules. The form has one row of inputs for each rule, and empty rows are skipped. */
  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @RolesAllowed(AccessRules.OPERATOR)
  public Response replace(MultivaluedMap<String, String> form) {
    String seen = requireNonNullElse(form.getFirst("seen"), "");
    ArrayNode typed = Json.array();
    for (int row = 0; form.containsKey("currency" + row); row++) {
      ObjectNode rule = Json.object();
      for (String field : FIELDS) {
        rule.put(field, requireNonNullElse(form.getFirst(field + row), ""));
      }
      if (!rule.valueStream().allMatch(value -> value.asText().isBlank())) {
        typed.add(rule);
      }
    }
    try {
      String proposal = RuleChanges.version(typed);
      List<RuleChanges.Move> moves =
          proposal.equals(form.getFirst("confirmed"))
                  || !seen.equals(RuleChanges.version(ledger.rules()))
              ? List.of()
              : ledger.ruleChanges().preview(typed);
      if (!moves.isEmpty()) {
        return visit.page(
            "invoice/rules",
            "approvals",
            withMoves(view(typed, seen), moves).put("confirmed", proposal).put("address", PATH));
      }
      RuleChanges.Followed followed = ledger.ruleChanges().replace(typed, seen, visit.actor());
      return visit.done(
          PATH,
          "The rules are saved."
              + (followed.moved() == 0
                  ? ""
                  : " Moved to another approver: "
                      + Plural.of(followed.moved(), "open request")
                      + ".")
              + (followed.unowned() == 0
                  ? ""
                  : " Left with nobody: " + Plural.of(followed.unowned(), "open request") + ".")
              + (followed.retried() == 0
                  ? ""
                  : " Now covered, and on the way again: "
                      + Plural.of(followed.retried(), "held invoice")
                      + "."));
    } catch (HttpProblem problem) {
      // After a conflict the page shows both versions and carries the current version's digest, so
      // a second save knowingly replaces the other person's rules.
      ArrayNode current = ledger.rules();
      ObjectNode view =
          problem.status() == 409
              ? view(typed, RuleChanges.version(current))
                  .put("conflict", true)
                  .set("current", editable(current))
              : view(typed, seen);
      return visit.refused(problem, PATH, "invoice/rules", "approvals", view);
    }
  }

  /**
   * Returns the rules as the form shows them. A limit with three decimals gets a fourth, because
   * 1.234 would be refused as possibly meaning 1234.
   */
  private static ArrayNode editable(ArrayNode rules) {
    ArrayNode shown = rules.deepCopy();
    shown.forEach(
        rule ->
            ((ObjectNode) rule)
                .put("upTo", AmountParser.unambiguous(rule.path("upTo").decimalValue())));
    return shown;
  }

  /** Lists the requests that will have nobody first. */
  private static ObjectNode withMoves(ObjectNode view, List<RuleChanges.Move> moves) {
    long unowned = moves.stream().filter(move -> move.to().equals(HandOvers.NOBODY)).count();
    ArrayNode rows = view.putArray("moves");
    moves.stream()
        .sorted(Comparator.comparing(RuleChanges.Move::to))
        .limit(MOST_LISTED)
        .forEach(
            move -> {
              ApprovalRequest ask = move.question().ask();
              rows.addObject()
                  .put("title", ask.title())
                  .put("gist", ask.gist())
                  .put("from", ask.holder())
                  .put("to", move.to());
            });
    return view.put("moving", Plural.of(moves.size() - unowned, "request"))
        .put("unowned", unowned)
        .put("further", moves.size() - rows.size());
  }

  private static ObjectNode view(ArrayNode rules, String seen) {
    ObjectNode empty = rules.addObject();
    FIELDS.forEach(field -> empty.put(field, ""));
    return Json.object()
        .put("tab", "rules")
        .put("seen", seen)
        .put("conflict", false)
        .put("confirmed", "")
        .set("rules", rules);
  }
}
