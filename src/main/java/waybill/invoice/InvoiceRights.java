package waybill.invoice;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.history.History;
import waybill.durable.queue.DecisionRights;
import waybill.durable.queue.Store;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.approval.HandOvers;

/** Applies the {@link RuleHistory} to the questions of the invoice flow. */
record InvoiceRights(InvoiceDatabase ledger, Store store, SuccessorRoute successors)
    implements DecisionRights {
  /** An open question of the invoice flow, with the variables of the step that has asked it. */
  record Question(
      ApprovalRequest ask, History.Run run, String variables, RuleHistory.Request request) {}

  Optional<Question> question(Sql sql, ApprovalRequest ask) {
    return History.run(sql, ask.runId())
        .filter(run -> ask.isOpen() && run.flow().equals(InvoiceRuns.FLOW))
        .flatMap(
            run ->
                store
                    .steps()
                    .find(sql, ask.stepId())
                    .map(step -> question(ask, run, step.variables())));
  }

  private static Question question(ApprovalRequest ask, History.Run run, String variables) {
    JsonNode known = Json.parse(variables);
    return new Question(
        ask,
        run,
        variables,
        new RuleHistory.Request(
            new BigDecimal(known.at("/request/amount").asText("0")),
            known.at("/request/currency").asText(),
            known.path("escalated").asBoolean(),
            requireNonNullElse(ask.grantedAt(), run.createdAt())));
  }

  private Optional<Question> question(Sql sql, long askId) {
    return new ApprovalRequests(store).byId(sql, askId).flatMap(ask -> question(sql, ask));
  }

  @Override
  public boolean allow(Sql sql, long askId) {
    return question(sql, askId)
        .map(
            question -> {
              Function<Sql, RuleHistory> read =
                  tables -> RuleHistory.since(tables, question.request().since());
              return !mustMove(
                  question, ledger.apart().isPresent() ? ledger.db().read(read) : read.apply(sql));
            })
        .orElse(true);
  }

  @Override
  public void review(long askId) {
    store
        .db()
        .read(sql -> question(sql, askId))
        .ifPresent(
            question -> {
              RuleHistory history =
                  ledger.db().read(sql -> RuleHistory.since(sql, question.request().since()));
              if (!history.changes().isEmpty() && mustMove(question, history)) {
                String to = successor(question, history, failure -> {});
                // The rules may have changed again, and that change may have looked at the question
                // too early.
                if (store.db().<Boolean>write(sql -> move(sql, question, to, history))) {
                  review(askId);
                }
              }
            });
  }

  static boolean mustMove(Question question, RuleHistory history) {
    return question.ask().isWithNobody()
        || history.bars(question.ask().approver(), question.request());
  }

  /** The person whom the routes name instead, if that one may decide. Otherwise it is nobody. */
  String successor(Question question, RuleHistory history, Consumer<HttpProblem> failures) {
    try {
      return successors
          .of(question, history)
          .filter(person -> !history.bars(person, question.request()))
          .orElse(HandOvers.NOBODY);
    } catch (HttpProblem failure) {
      failures.accept(failure);
      return HandOvers.NOBODY;
    }
  }

  boolean move(Sql sql, Question question, String to, RuleHistory history) {
    return new HandOvers(store)
        .move(sql, question.ask(), to, history.last().who(), "The approval rules have changed.");
  }
}
