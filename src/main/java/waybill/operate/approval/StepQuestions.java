package waybill.operate.approval;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.connect.account.AddressParser;
import waybill.durable.Hold;
import waybill.durable.db.Sql;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.CallJournal;
import waybill.durable.journal.JournaledWaits;
import waybill.durable.journal.WaitState;
import waybill.durable.queue.Claim;
import waybill.durable.queue.Store;

/**
 * A step's questions, and its waits for their answers. The journal recognises each.
 *
 * @param base the URL with which links begin
 */
record StepQuestions(Store store, String base) {
  /** The variable with the question's id, so that each branch of a run awaits its own question. */
  static final String VARIABLE = "approvalId";

  /**
   * Opens a question, or finds the one that an earlier attempt opened here. Its link goes into an
   * exchange property, because a variable would be stored with the next step.
   */
  ApprovalRequest open(Exchange exchange, String approver, String title, JsonNode shown) {
    Claim claim = Attempt.of(exchange).claim();
    requireDecidable(claim);
    String who = requireAddress(approver);
    if (!shown.isObject() && !shown.isNull()) {
      throw new Hold("a question shows the body, which must be a JSON object of labels and values");
    }
    String heading = Causes.line(title);
    String details = Json.text(shown);
    CallJournal journal = Attempt.of(exchange).journal();
    Consumer<Sql> keepLooks = journal.keepLooks(exchange);
    long id =
        journal.idOnce(
            exchange,
            "approval:open",
            Digest.of(who, heading, details),
            sql -> {
              keepLooks.accept(sql);
              return asks().open(sql, claim, who, heading, details);
            });
    store.listeners().rights().review(id);
    ApprovalRequest ask = byId(id).orElseThrow();
    exchange.setVariable(VARIABLE, id);
    setLink(exchange, store.db().read(sql -> new HandOvers(store).firstToken(sql, ask)));
    return ask;
  }

  static String requireAddress(String approver) {
    if (!AddressParser.isMail(approver.strip())) {
      throw new Hold("the approver '" + approver.strip() + "' is not a mail address");
    }
    return approver.strip();
  }

  /**
   * Gives the decision, or the lack of one once the time is up. Gives nothing while the step has to
   * wait.
   */
  Optional<ObjectNode> await(
      Exchange exchange, ApprovalRequest ask, @Nullable Duration patience, boolean retire) {
    Attempt attempt = Attempt.of(exchange);
    if (ask.isOpen()) {
      requireDecidable(attempt.claim());
    }
    JournaledWaits.Terms terms =
        patience == null
            ? JournaledWaits.Terms.NONE
            : new DecisionTerms(asks(), ask, patience, retire);
    WaitState state = attempt.waits().await(exchange, ask.signalKey(), patience, terms);
    if (state instanceof WaitState.TimedOut silence) {
      // A wait that ended under schema 13 has no remark.
      return Optional.of(
          undecided().put("asked", silence.remark().isEmpty() ? ask.approver() : silence.remark()));
    }
    return state instanceof WaitState.Signalled
        ? byId(ask.id()).map(StepQuestions::answer)
        : Optional.empty();
  }

  /**
   * A hand-over starts the time of an open wait anew, and it does not end while nobody has the
   * question. A timeout notes who had the question.
   */
  private record DecisionTerms(
      ApprovalRequests asks, ApprovalRequest ask, Duration patience, boolean retire)
      implements JournaledWaits.Terms {
    @Override
    public Instant deadline(Sql sql, Instant stored) {
      ApprovalRequest now = asks.lock(sql, ask.id());
      Instant anew =
          (now.isOpen() && now.isWithNobody() ? asks.store().now() : now.askedAt()).plus(patience);
      return anew.isAfter(stored) ? anew : stored;
    }

    @Override
    public String timeIsUp(Sql sql) {
      if (retire) {
        asks.retire(sql, ask);
      }
      return asks.lock(sql, ask.id()).approver();
    }
  }

  /** A run that is being undone takes no decision, so the step would wait for ever. */
  private static void requireDecidable(Claim claim) {
    if (claim.undoing()) {
      throw new Hold(
          "nobody can decide a question while its run is being undone. In an undo, use approval:withdraw.");
    }
  }

  static ObjectNode undecided() {
    return Json.object().putNull("decision");
  }

  static ObjectNode answer(ApprovalRequest closed) {
    return closed.decidedAt() == null
        ? undecided().put("asked", closed.approver())
        : Json.object()
            .put("decision", closed.state())
            .put("who", closed.approver())
            .put("at", closed.decidedAt().toString())
            .put("proof", closed.proof())
            .put("comment", closed.comment());
  }

  Optional<ApprovalRequest> byId(long id) {
    return store.db().read(sql -> asks().byId(sql, id));
  }

  void setLink(Exchange exchange, String token) {
    Attempt.of(exchange).redaction().hide(token);
    exchange.setProperty("link", base + "/approve/" + token);
  }

  ApprovalRequests asks() {
    return new ApprovalRequests(store);
  }
}
