package waybill.operate.approval;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.connect.account.AddressParser;
import waybill.durable.ActionEndpoint;
import waybill.durable.DeclaredComponent;
import waybill.durable.Hold;
import waybill.durable.Sets;
import waybill.durable.db.Sql;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.CallJournal;
import waybill.durable.journal.JournaledWaits;
import waybill.durable.journal.WaitState;
import waybill.durable.queue.Claim;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;

/** {@code approval:open}, {@code await}, {@code withdraw}, {@code code} and {@code link}. */
@RegisterForReflection
@UriEndpoint(
    scheme = "approval",
    title = "Approval",
    syntax = "approval:ACTION",
    producerOnly = true)
@Sets(
    name = "approvalId",
    by = {"open"},
    description = "The question's id, so that each branch of a run awaits its own question.")
@Sets(
    name = "link",
    kind = Sets.Kind.SECRET_PROPERTY,
    by = {"open", "link"},
    description = "The approver's personal link.")
@Sets(
    name = "approver",
    kind = Sets.Kind.PROPERTY,
    by = {"link"},
    description = "The person who has the question now.")
@Sets(
    name = "code",
    kind = Sets.Kind.SECRET_PROPERTY,
    by = {"code"},
    description = "The code by which the approver signs in.")
@Sets(
    name = "approver",
    by = {"code"},
    description = "The person to whom the code goes.")
public final class ApprovalEndpoint extends ActionEndpoint {
  /** The variable with the question's id, so that each branch of a run awaits its own question. */
  private static final String VARIABLE = "approvalId";

  private final Store store;
  private final String base;

  @UriPath(
      enums = "open,await,withdraw,code,link",
      description =
          "The action: open asks a person, await waits for the decision, and withdraw"
              + " retires the question. The action link gives the question's link again, as for a"
              + " reminder, and code supplies the built-in mail with a sign-in code.")
  private String action = "";

  @UriParam(
      description =
          "The mail address of the one person who may decide. It may hold Simple" + " expressions.")
  @Metadata(required = true, applicableFor = "open")
  private String approver = "";

  @UriParam(description = "The heading of the approver's page. It may hold Simple expressions.")
  @Metadata(required = true, applicableFor = "open")
  private String title = "";

  @UriParam(
      name = "for",
      description =
          "How long to wait for a decision. Without this option, the step waits for ever.")
  @Metadata(applicableFor = "await")
  private @Nullable Duration patience;

  @UriParam(description = "If true, the link can no longer decide once the time to wait is over.")
  @Metadata(applicableFor = "await")
  private boolean retire;

  ApprovalEndpoint(Store store, String base) {
    this.store = store;
    this.base = base;
  }

  /** Makes the component {@code approval:}, and has a run's questions purged with the run. */
  public static DeclaredComponent plugInto(Store store, String base) {
    store.listeners().onPurge(ApprovalRequests::purge);
    store.flows().declare(SignInCodes.FLOW, FlowTraits.Trait.HOUSEKEEPING);
    store.flows().declare(HandOvers.FLOW, FlowTraits.Trait.HOUSEKEEPING);
    return DeclaredComponent.of(() -> new ApprovalEndpoint(store, base));
  }

  @Override
  protected void validate() {
    require(!retire || patience != null, "retire does nothing without for");
  }

  @Override
  protected Processor action() {
    return switch (action) {
      case "open" -> open(simple(approver), simple(title));
      case "await" -> this::await;
      case "withdraw" -> this::withdraw;
      case "link" -> this::link;
      default -> this::code;
    };
  }

  /**
   * Opens a question, or finds the one that an earlier attempt opened here. Its link goes into an
   * exchange property, because a variable would be stored with the next step.
   */
  private Processor open(Function<Exchange, String> approver, Function<Exchange, String> title) {
    return exchange -> {
      Claim claim = Attempt.of(exchange).claim();
      requireDecidable(claim);
      String who = approver.apply(exchange).strip();
      if (!AddressParser.isMail(who)) {
        throw new Hold("the approver '" + who + "' is not a mail address");
      }
      String heading = Causes.line(title.apply(exchange));
      String details = Json.text(exchange.getMessage().getMandatoryBody(JsonNode.class));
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
      ApprovalRequest ask = byId(id).orElseThrow();
      exchange.setVariable(VARIABLE, id);
      setLink(exchange, store.db().read(sql -> new HandOvers(store).firstToken(sql, ask)));
    };
  }

  private void await(Exchange exchange) {
    Attempt attempt = Attempt.of(exchange);
    ApprovalRequest ask = requiredQuestion(exchange);
    if (ask.isOpen()) {
      requireDecidable(attempt.claim());
    }
    JournaledWaits.Terms terms =
        patience == null
            ? JournaledWaits.Terms.NONE
            : new DecisionTerms(asks(), ask, patience, retire);
    WaitState state = attempt.waits().await(exchange, ask.signalKey(), patience, terms);
    if (state instanceof WaitState.Signalled) {
      exchange.getMessage().setBody(answer(byId(ask.id()).orElseThrow()));
    } else if (state instanceof WaitState.TimedOut silence) {
      // A wait that ended under schema 13 has no remark.
      String asked = silence.remark().isEmpty() ? ask.approver() : silence.remark();
      exchange.getMessage().setBody(undecided().put("asked", asked));
    }
  }

  /** A hand-over starts the time of an open wait anew. A timeout notes who had the question. */
  private record DecisionTerms(
      ApprovalRequests asks, ApprovalRequest ask, Duration patience, boolean retire)
      implements JournaledWaits.Terms {
    @Override
    public Instant deadline(Sql sql, Instant stored) {
      Instant anew = asks.lock(sql, ask.id()).askedAt().plus(patience);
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

  private ApprovalRequest requiredQuestion(Exchange exchange) {
    long run = Attempt.of(exchange).claim().runId();
    return openedByBranch(exchange)
        .or(() -> store.db().read(sql -> asks().latest(sql, run)).flatMap(any -> newest(exchange)))
        .orElseThrow(
            () -> new Hold("approval:" + action + " needs an approval:open earlier in its run"));
  }

  /** The question that this branch opened last. */
  private Optional<ApprovalRequest> openedByBranch(Exchange exchange) {
    return Optional.ofNullable(exchange.getVariable(VARIABLE))
        .flatMap(id -> byId(Json.of(id).asLong()))
        .filter(ask -> ask.runId() == Attempt.of(exchange).claim().runId());
  }

  /**
   * The run's newest question, for a branch that knows of none, such as the undo of an earlier
   * step. The choice is journaled, because the step may go on to open a newer one.
   */
  private Optional<ApprovalRequest> newest(Exchange exchange) {
    Attempt attempt = Attempt.of(exchange);
    ToLongFunction<Sql> choose =
        sql -> asks().latest(sql, attempt.claim().runId()).map(ApprovalRequest::id).orElse(0L);
    return byId(attempt.journal().idOnce(exchange, "approval:" + action, "newest", choose));
  }

  private Optional<ApprovalRequest> byId(long id) {
    return store.db().read(sql -> asks().byId(sql, id));
  }

  /** Retires the question unless it has been decided, and answers with its state after that. */
  private void withdraw(Exchange exchange) {
    Optional<ApprovalRequest> question = openedByBranch(exchange).or(() -> newest(exchange));
    question
        .filter(ApprovalRequest::isOpen)
        .ifPresent(ask -> store.db().change(sql -> asks().retire(sql, ask)));
    exchange
        .getMessage()
        .setBody(
            question
                .flatMap(ask -> byId(ask.id()))
                .map(ApprovalEndpoint::answer)
                .orElse(undecided()));
  }

  private static ObjectNode undecided() {
    return Json.object().putNull("decision");
  }

  private static ObjectNode answer(ApprovalRequest closed) {
    return closed.decidedAt() == null
        ? undecided().put("asked", closed.approver())
        : Json.object()
            .put("decision", closed.state())
            .put("who", closed.approver())
            .put("at", closed.decidedAt().toString())
            .put("proof", closed.proof())
            .put("comment", closed.comment());
  }

  /**
   * Gives the current code and the approver's address to the step that mails the code. The route
   * stops if the code can no longer be used.
   */
  private void code(Exchange exchange) throws InvalidPayloadException {
    long id = event(exchange, SignInCodes.FLOW).path("ask").asLong();
    Optional<String> code = store.db().read(sql -> new SignInCodes(store.clock()).current(sql, id));
    if (code.isEmpty()) {
      sendNothing(exchange, "the code can no longer be used");
    }
    code.ifPresent(Attempt.of(exchange).redaction()::hide);
    exchange.setProperty("code", code.orElse(null));
    exchange.setVariable("approver", byId(id).map(ApprovalRequest::approver).orElse(null));
  }

  /** Gives the question's present link and approver, whatever has become of the question. */
  private void link(Exchange exchange) throws InvalidPayloadException {
    if (Attempt.of(exchange).claim().flow().equals(HandOvers.FLOW)) {
      linkAfterHandOver(exchange);
    } else {
      ApprovalRequest ask = requiredQuestion(exchange);
      setLink(exchange, ask.token());
      exchange.setProperty("approver", ask.approver());
    }
  }

  /**
   * Gives the new link to the step that mails a question after a hand-over. The route stops if the
   * question has since been closed, or handed to someone else.
   */
  private void linkAfterHandOver(Exchange exchange) throws InvalidPayloadException {
    JsonNode event = event(exchange, HandOvers.FLOW);
    byId(event.path("ask").asLong())
        .filter(ask -> ask.isOpen() && ask.approver().equals(event.path("to").asText()))
        .ifPresentOrElse(
            ask -> setLink(exchange, ask.token()),
            () -> sendNothing(exchange, "the question is closed, or is with someone else"));
  }

  /** The body with which Waybill has started a run of that flow of its own. */
  private JsonNode event(Exchange exchange, String flow) throws InvalidPayloadException {
    if (!Attempt.of(exchange).claim().flow().equals(flow)) {
      throw new Hold("approval:" + action + " works only in the flow " + flow);
    }
    JsonNode event = exchange.getMessage().getMandatoryBody(JsonNode.class);
    if (!event.hasNonNull("ask") || (action.equals("link") && !event.hasNonNull("to"))) {
      throw new Hold("approval:" + action + " needs the body that its run began with");
    }
    return event;
  }

  /** Ends a run whose only purpose is a mail that nobody needs any more, and records why. */
  private static void sendNothing(Exchange exchange, String reason) {
    Attempt.of(exchange).tell("No mail is sent, because " + reason + ".");
    exchange.setRouteStop(true);
  }

  private void setLink(Exchange exchange, String token) {
    Attempt.of(exchange).redaction().hide(token);
    exchange.setProperty("link", base + "/approve/" + token);
  }

  private ApprovalRequests asks() {
    return new ApprovalRequests(store);
  }
}
