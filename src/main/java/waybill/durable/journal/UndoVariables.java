package waybill.durable.journal;

import org.apache.camel.Exchange;
import waybill.base.Digest;
import waybill.durable.queue.UndoStack;

/** Stores the variables of a step that has an undo, which may need them to take a change back. */
final class UndoVariables {
  private final Attempt attempt;
  private final UndoStack undos;
  private final Exchange step;
  private String stored;

  /** The exchange is the step's own, with the variables of its input. */
  UndoVariables(Attempt attempt, UndoStack undos, Exchange step) {
    this.attempt = attempt;
    this.undos = undos;
    this.step = step;
    this.stored = ExchangePayloads.digestOfVariables(step);
  }

  /** Commits them, so that no crash loses them. Holds the step if one cannot be stored. */
  synchronized void keepBeforeChange() {
    String variables = ExchangePayloads.variables(step);
    String digest = Digest.of(variables);
    if (!digest.equals(stored)) {
      attempt
          .journal()
          .writer()
          .flush(sql -> undos.learn(sql, attempt.claim().stepId(), variables));
      stored = digest;
    }
  }

  /** Stores them with the attempt's outcome. */
  void keepAtEnd() {
    String variables = ExchangePayloads.storableVariables(step);
    long id = attempt.claim().stepId();
    attempt.withOutcome(
        sql -> {
          undos.learn(sql, id, variables);
          undos.tried(sql, id);
        });
  }
}
