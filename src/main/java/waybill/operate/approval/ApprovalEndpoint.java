package waybill.operate.approval;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.connect.outbox.OutboxComponent;
import waybill.durable.ActionEndpoint;
import waybill.durable.DeclaredComponent;
import waybill.durable.Hold;
import waybill.durable.Sets;
import waybill.durable.db.Sql;
import waybill.durable.journal.Attempt;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;

/**
 * {@code approval:ask}, and its parts: {@code open}, {@code await}, {@code withdraw}, {@code code}
 * and {@code link}.
 */
@RegisterForReflection
@UriEndpoint(
    scheme = "approval",
    title = "Approval",
    syntax = "approval:ACTION",
    producerOnly = true)
@Sets(
    name = "approvalId",
    by = {"open", "ask"},
    description = "The question's id, so that each branch of a run awaits its own question.")
@Sets(
    name = "link",
    kind = Sets.Kind.SECRET_PROPERTY,
    by = {"open", "ask", "link"},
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

  private final Store store;
  private final StepQuestions questions;
  private final OutboxComponent outbox;

  @UriPath(
      enums = "ask,open,await,withdraw,code,link",
      description =
          "The action: ask mails a question to a person and waits for the decision. Its parts are open, which makes the question, and await. The action withdraw retires a question, link gives its link again, and code supplies the built-in mail with a sign-in code.")
  private String action = "";

  @UriParam(
      description =
          "The mail address of the one person who may decide. It may hold Simple expressions.")
  @Metadata(
      required = true,
      applicableFor = {"ask", "open"})
  private String approver = "";

  @UriParam(description = "The heading of the approver's page. It may hold Simple expressions.")
  @Metadata(
      required = true,
      applicableFor = {"ask", "open"})
  private String title = "";

  @UriParam(
      name = "for",
      description =
          "How long to wait for a decision. Without this option, the step waits for ever.")
  @Metadata(applicableFor = {"ask", "await"})
  private @Nullable Duration patience;

  @UriParam(
      enums = "true,false",
      description =
          "If true, the link can no longer decide once the time to wait is over. The default is true for ask, and false for await.")
  @Metadata(applicableFor = {"ask", "await"})
  private @Nullable String retire;

  @UriParam(description = "Mails the link once more to a person who has been silent for this long.")
  @Metadata(applicableFor = "ask")
  private @Nullable Duration remind;

  @UriParam(
      description =
          "The mail address of the person who is asked instead, once the time in after has passed. It may hold Simple expressions.")
  @Metadata(applicableFor = "ask")
  private @Nullable String escalateTo;

  @UriParam(description = "How long the first approver has before the question goes to escalateTo.")
  @Metadata(applicableFor = "ask")
  private @Nullable Duration after;

  @UriParam(
      defaultValue = "mails/approval.txt",
      description =
          "The file beside the routes that has the mail's text. Beside the body and the variables, it sees title, link, approver and reminder.")
  @Metadata(applicableFor = "ask")
  private String template = "mails/approval.txt";

  @UriParam(description = "The variable that gets the answer, so that the body stays as it is.")
  @Metadata(applicableFor = "ask")
  private @Nullable String into;

  ApprovalEndpoint(StepQuestions questions, OutboxComponent outbox) {
    this.store = questions.store();
    this.questions = questions;
    this.outbox = outbox;
  }

  /** Makes the component {@code approval:}, and has a run's questions purged with the run. */
  public static DeclaredComponent plugInto(Store store, String base, OutboxComponent outbox) {
    store.listeners().onPurge(ApprovalRequests::purge);
    store.flows().declare(SignInCodes.FLOW, FlowTraits.Trait.HOUSEKEEPING);
    store.flows().declare(HandOvers.FLOW, FlowTraits.Trait.HOUSEKEEPING);
    return DeclaredComponent.of(() -> new ApprovalEndpoint(new StepQuestions(store, base), outbox));
  }

  @Override
  protected void validate() {
    require(
        !String.valueOf(action.equals("await")).equals(retire) || patience != null,
        "retire does nothing without for");
    require((escalateTo == null) == (after == null), "escalateTo and after go together");
    require(
        isBefore(after, patience),
        "after must be shorter than for, which counts from the first question");
    require(
        isBefore(remind, after == null ? patience : after),
        "remind must be shorter than after and for");
    requireVariableName(into);
    require(
        !action.equals("ask") || outbox.template(template).names().contains("link"),
        template + " lacks {link}, without which nobody can decide");
  }

  private static boolean isBefore(@Nullable Duration one, @Nullable Duration other) {
    return one == null || other == null || one.compareTo(other) < 0;
  }

  @Override
  public Map<String, String> reads() {
    return !action.equals("ask")
        ? Map.of()
        : outbox.template(template).names().stream()
            .filter(name -> !Asking.VALUES.contains(name))
            .collect(Collectors.toMap(name -> name, any -> template));
  }

  @Override
  protected Processor action() throws Exception {
    return switch (action) {
      case "ask" -> ask(simple(approver), simple(title));
      case "open" -> open(simple(approver), simple(title));
      case "await" -> this::await;
      case "withdraw" -> this::withdraw;
      case "link" -> this::link;
      default -> this::code;
    };
  }

  private Processor ask(Function<Exchange, String> approver, Function<Exchange, String> title)
      throws Exception {
    Asking asking = new Asking(questions, outbox.sender(), outbox.template(template), remind);
    Function<Exchange, String> second = simple(requireNonNullElse(escalateTo, ""));
    boolean retires = !"false".equals(retire);
    return exchange -> {
      // A redelivery would count as a further question, so only the whole step is tried again.
      exchange.getExchangeExtension().setRedeliveryExhausted(true);
      String instead = after == null ? "" : StepQuestions.requireAddress(second.apply(exchange));
      Optional<ObjectNode> answer =
          asking.ask(
              exchange,
              approver.apply(exchange),
              title.apply(exchange),
              after == null ? patience : after,
              after != null || retires);
      if (after != null && answer.filter(first -> !first.hasNonNull("decision")).isPresent()) {
        answer =
            asking.ask(
                exchange,
                instead,
                title.apply(exchange),
                patience == null ? null : patience.minus(after),
                retires);
      }
      exchange.getExchangeExtension().setRedeliveryExhausted(false);
      answer.ifPresent(last -> deliver(exchange, into, last));
    };
  }

  private Processor open(Function<Exchange, String> approver, Function<Exchange, String> title) {
    return exchange ->
        questions.open(
            exchange,
            approver.apply(exchange),
            title.apply(exchange),
            exchange.getMessage().getMandatoryBody(JsonNode.class));
  }

  private void await(Exchange exchange) {
    questions
        .await(exchange, requiredQuestion(exchange), patience, "true".equals(retire))
        .ifPresent(exchange.getMessage()::setBody);
  }

  private ApprovalRequest requiredQuestion(Exchange exchange) {
    long run = Attempt.of(exchange).claim().runId();
    return openedByBranch(exchange)
        .or(
            () ->
                store
                    .db()
                    .read(sql -> questions.asks().latest(sql, run))
                    .flatMap(any -> newest(exchange)))
        .orElseThrow(
            () -> new Hold("approval:" + action + " needs an approval:open earlier in its run"));
  }

  /** The question that this branch opened last. */
  private Optional<ApprovalRequest> openedByBranch(Exchange exchange) {
    return Optional.ofNullable(exchange.getVariable(StepQuestions.VARIABLE))
        .flatMap(id -> questions.byId(Json.of(id).asLong()))
        .filter(ask -> ask.runId() == Attempt.of(exchange).claim().runId());
  }

  /**
   * The run's newest question, for a branch that knows of none, such as the undo of an earlier
   * step. The choice is journaled, because the step may go on to open a newer one.
   */
  private Optional<ApprovalRequest> newest(Exchange exchange) {
    Attempt attempt = Attempt.of(exchange);
    ToLongFunction<Sql> choose =
        sql ->
            questions
                .asks()
                .latest(sql, attempt.claim().runId())
                .map(ApprovalRequest::id)
                .orElse(0L);
    return questions.byId(
        attempt.journal().idOnce(exchange, "approval:" + action, "newest", choose));
  }

  /** Retires the question unless it has been decided, and answers with its state after that. */
  private void withdraw(Exchange exchange) {
    Optional<ApprovalRequest> question = openedByBranch(exchange).or(() -> newest(exchange));
    question
        .filter(ApprovalRequest::isOpen)
        .ifPresent(ask -> store.db().change(sql -> questions.asks().retire(sql, ask)));
    exchange
        .getMessage()
        .setBody(
            question
                .flatMap(ask -> questions.byId(ask.id()))
                .map(StepQuestions::answer)
                .orElse(StepQuestions.undecided()));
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
    exchange.setVariable(
        "approver", questions.byId(id).map(ApprovalRequest::approver).orElse(null));
  }

  /** Gives the question's present link and approver, whatever has become of the question. */
  private void link(Exchange exchange) throws InvalidPayloadException {
    if (Attempt.of(exchange).claim().flow().equals(HandOvers.FLOW)) {
      linkAfterHandOver(exchange);
    } else {
      ApprovalRequest ask = requiredQuestion(exchange);
      questions.setLink(exchange, ask.token());
      exchange.setProperty("approver", ask.approver());
    }
  }

  /**
   * Gives the new link to the step that mails a question after a hand-over. The route stops if the
   * question has since been closed, or handed to someone else.
   */
  private void linkAfterHandOver(Exchange exchange) throws InvalidPayloadException {
    JsonNode event = event(exchange, HandOvers.FLOW);
    questions
        .byId(event.path("ask").asLong())
        .filter(ask -> ask.isOpen() && ask.approver().equals(event.path("to").asText()))
        .ifPresentOrElse(
            ask -> questions.setLink(exchange, ask.token()),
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
}
