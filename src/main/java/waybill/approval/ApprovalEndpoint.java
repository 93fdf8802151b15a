package waybill.approval;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.account.Addresses;
import waybill.db.Sql;
import waybill.durable.ActionEndpoint;
import waybill.durable.Attempt;
import waybill.durable.Hold;
import waybill.durable.Sets;
import waybill.queue.Claim;
import waybill.queue.Outcome;
import waybill.queue.Store;
import waybill.support.Causes;
import waybill.support.Json;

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

  public ApprovalEndpoint(Store store, String base) {
    this.store = store;
    this.base = base;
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
      case "withdraw" -> exchange -> answer(exchange, retired(exchange));
      case "link" -> this::link;
      default -> this::code;
    };
  }

  /**
   * Opens the step's question. Its link goes into an exchange property, because a variable would be
   * stored with the next step.
   */
  private Processor open(Function<Exchange, String> approver, Function<Exchange, String> title) {
    return exchange -> {
      Claim claim = Attempt.of(exchange).claim();
      requireDecidable(claim);
      String who = approver.apply(exchange).strip();
      if (!Addresses.isMail(who)) {
        throw new Hold("the approver '" + who + "' is not a mail address");
      }
      if (!Attempt.of(exchange).isFirst("approval:open")) {
        throw new Hold("a step asks one question. Put each approval:open into a step of its own.");
      }
      String heading = Causes.line(title.apply(exchange));
      String details = Json.text(exchange.getMessage().getMandatoryBody(JsonNode.class));
      Ask ask = store.db().write(sql -> asks().open(sql, claim, who, heading, details));

      exchange.setVariable(VARIABLE, ask.id());
      setLink(exchange, store.db().read(sql -> new HandOvers(store).firstToken(sql, ask)));
    };
  }

  private void await(Exchange exchange) {
    Attempt attempt = Attempt.of(exchange);
    Ask ask = requiredQuestion(exchange);
    int earlier = countWait(attempt);
    if (ask.isOpen()) {
      requireDecidable(attempt.claim());
    }
    Instant until =
        patience == null || !ask.isOpen()
            ? null
            : Collections.max(List.of(waitingSince(attempt, earlier), ask.askedAt()))
                .plus(patience); // a hand-over starts the time anew
    if (ask.isOpen() && (until == null || store.now().isBefore(until))) {
      attempt.await(
          exchange, ask.signal(), until, sql -> !asks().byId(sql, ask.id()).orElseThrow().isOpen());
    } else {
      Optional<Ask> now =
          retire && ask.isOpen()
              ? store
                  .db()
                  .write(
                      sql -> {
                        asks().retire(sql, ask);
                        return asks().byId(sql, ask.id());
                      })
              : Optional.of(ask);
      if (retire
          && now.filter(Ask::isOpen)
              .isPresent()) { // it was handed over just now, which starts the time anew
        attempt.suspend(exchange, Outcome.Wait.until(store.now()));
      } else {
        answer(exchange, now);
      }
    }
  }

  /** A run that is being undone takes no decision, so the step would wait for ever. */
  private static void requireDecidable(Claim claim) {
    if (claim.undoing()) {
      throw new Hold(
          "nobody can decide a question while its run is being undone. In an undo, use approval:withdraw.");
    }
  }

  /** Counts this wait, and gives the number of the attempt's earlier waits of the same length. */
  private int countWait(Attempt attempt) {
    int earlier = 0;
    while (!attempt.isFirst(waitName(earlier))) {
      earlier++;
    }
    return earlier;
  }

  /** Stored steps have the start of their waits under these names, so they must not change. */
  private String waitName(int earlier) {
    return "approval:await " + patience + (earlier == 0 ? "" : " #" + earlier);
  }

  private Instant waitingSince(Attempt attempt, int earlier) {
    JsonNode since =
        attempt
            .journal()
            .memo()
            .filter(memo -> earlier == 0)
            .flatMap(memo -> memo.get("waiting since"))
            .orElse(TextNode.valueOf(store.now().toString()));
    return Instant.parse(attempt.journal().note(waitName(earlier), since, sql -> {}).asText());
  }

  private Ask requiredQuestion(Exchange exchange) {
    return store
        .db()
        .read(sql -> question(sql, exchange))
        .orElseThrow(
            () -> new Hold("approval:" + action + " needs an approval:open earlier in its run"));
  }

  /**
   * Finds the question that this branch opened last. A branch that knows of none, such as the undo
   * of an earlier step, gets the run's newest question.
   */
  private Optional<Ask> question(Sql sql, Exchange exchange) {
    long run = Attempt.of(exchange).claim().runId();
    return Optional.ofNullable(exchange.getVariable(VARIABLE))
        .flatMap(id -> asks().byId(sql, Json.of(id).asLong()))
        .filter(ask -> ask.runId() == run)
        .or(() -> asks().latest(sql, run));
  }

  /** Retires the question unless it has been decided, and returns its state after that. */
  private Optional<Ask> retired(Exchange exchange) {
    return store
        .db()
        .write(
            sql -> {
              store
                  .runs()
                  .lockIfActive(
                      sql, Attempt.of(exchange).claim().runId()); // a hand-over takes the same lock
              question(sql, exchange).ifPresent(ask -> asks().retire(sql, ask));
              return question(sql, exchange);
            });
  }

  private static void answer(Exchange exchange, Optional<Ask> question) {
    ObjectNode answer = Json.object().putNull("decision");
    question
        .filter(ask -> ask.decidedAt() == null)
        .ifPresent(ask -> answer.put("asked", ask.approver()));
    question
        .filter(ask -> ask.decidedAt() != null)
        .ifPresent(
            ask ->
                answer
                    .put("decision", ask.state())
                    .put("who", ask.approver())
                    .put("at", String.valueOf(ask.decidedAt()))
                    .put("proof", ask.proof())
                    .put("comment", ask.comment()));
    exchange.getMessage().setBody(answer);
  }

  /**
   * Gives the current code and the approver's address to the step that mails the code. The route
   * stops if the code can no longer be used.
   */
  private void code(Exchange exchange) throws InvalidPayloadException {
    long id = event(exchange, Codes.FLOW).path("ask").asLong();
    Optional<String> code = store.db().read(sql -> new Codes(store.clock()).current(sql, id));
    if (code.isEmpty()) {
      sendNothing(exchange, "the code can no longer be used");
    }
    exchange.setProperty("code", code.orElse(null));
    exchange.setVariable(
        "approver", store.db().read(sql -> asks().byId(sql, id)).map(Ask::approver).orElse(null));
  }

  /** Gives the question's present link and approver, whatever has become of the question. */
  private void link(Exchange exchange) throws InvalidPayloadException {
    if (Attempt.of(exchange).claim().flow().equals(HandOvers.FLOW)) {
      linkAfterHandOver(exchange);
    } else {
      Ask ask = requiredQuestion(exchange);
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
    store
        .db()
        .read(sql -> asks().byId(sql, event.path("ask").asLong()))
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
    exchange.setProperty("link", base + "/approve/" + token);
  }

  private Asks asks() {
    return new Asks(store);
  }
}
