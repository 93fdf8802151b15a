package waybill.app.cases;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import waybill.connect.destination.CallTransport;
import waybill.connect.destination.Reply;
import waybill.connect.outbox.MailTransport;
import waybill.connect.outbox.OutgoingMail;
import waybill.durable.Hold;
import waybill.durable.db.DatabaseException;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.queue.Claim;
import waybill.durable.queue.StepLeases;
import waybill.durable.queue.Store;
import waybill.operate.alert.AlertRaiser;

/**
 * The services and the mail server of a test. They answer as the case says, and note what arrives.
 */
final class StandIns implements MailTransport {
  private static final int MOST_ALIKE = 300;
  private static final String LOST = "the reply was lost";

  /** What can go wrong at one call. */
  enum Fault {
    CRASH_BEFORE("a crash right before"),
    CRASH_AFTER("a crash right after"),
    LOST_REPLY("a lost reply to"),
    GATEWAY_ERROR("a 502 that follows");

    private final String words;

    Fault(String words) {
      this.words = words;
    }
  }

  /** A call or a mail that has arrived. A mail has no answer. */
  record Arrival(SentMessage sent, @Nullable Reply answer) {
    /** Such as "crm POST /orders". Calls with one label have the same kind of effect. */
    String label() {
      JsonNode shape = sent.shape();
      return answer == null
          ? "the mail to " + shape.path("to").asText()
          : (shape.path("to").asText()
                  + " "
                  + shape.path("method").asText()
                  + " "
                  + shape.path("path").asText().replaceFirst("(?s)\\?.*", ""))
              .strip();
    }

    boolean hasEffect() {
      return sent.repeat() != Call.Repeat.LOOK && (answer == null || answer.status() < 400);
    }

    boolean isAlert() {
      return sent.attempt().claim().flow().equals(AlertRaiser.FLOW);
    }
  }

  private final List<Arrival> arrivals = new ArrayList<>();
  private final Map<List<Object>, Set<Long>> stepsByCall = new HashMap<>();

  /** The failures that a quick redelivery gets too, without counting as a call of its own. */
  private final Map<List<Object>, Reply> lastingFailures = new HashMap<>();

  private @Nullable Store store;
  private @Nullable Attempt crashed;
  private List<ScriptedReply> replies = List.of();
  private @Nullable Fault fault;
  private int untilFault;
  private @Nullable Arrival struck;

  /** Begins a case. The fault, if there is one, strikes the call or mail with that number. */
  synchronized void begin(
      Store tables, List<ScriptedReply> scripted, @Nullable Fault planned, int number) {
    arrivals.clear();
    stepsByCall.clear();
    lastingFailures.clear();
    store = tables;
    replies = scripted;
    fault = planned;
    untilFault = number;
    struck = null;
  }

  /** The transport to one service. */
  OfflineTransport service(String name, String base, CallTransport network) {
    return (attempt, call, signed) ->
        answer(SentMessage.call(attempt, name, base, call), call.entry());
  }

  private synchronized Reply answer(SentMessage call, @Nullable JournaledCall entry)
      throws IOException {
    requireAlive(call.attempt());
    List<Object> sending = List.of(call.attempt(), call.shape(), Optional.ofNullable(entry));
    Reply again = lastingFailures.get(sending);
    if (again != null) {
      return again;
    }
    requireNoCircle(call);
    List<Arrival> effects = arrivals.stream().filter(Arrival::hasEffect).toList();
    Optional<ScriptedReply> reply =
        replies.stream().filter(each -> each.fits(call.shape(), effects)).findFirst();
    Reply answer =
        reply
            .map(ScriptedReply::answer)
            .orElseGet(
                () ->
                    OfflineTransport.reply(200, Map.of("Content-Type", "application/json"), "{}"));
    if (!arrive(new Arrival(call, answer))) {
      return OfflineTransport.reply(502, Map.of(), "");
    }
    reply.ifPresent(ScriptedReply::use); // a reply that was lost is given again
    reply.filter(ScriptedReply::lasts).ifPresent(any -> lastingFailures.put(sending, answer));
    return answer;
  }

  @Override
  public synchronized Optional<Exception> send(
      Attempt attempt, OutgoingMail letter, MimeMessage message) throws MessagingException {
    requireAlive(attempt);
    try {
      return arrive(new Arrival(SentMessage.mail(attempt, letter, message.getMessageID()), null))
          ? Optional.empty()
          : Optional.of(new IOException(LOST));
    } catch (IOException lost) {
      return Optional.of(lost);
    }
  }

  /**
   * Takes the step from its attempt, as the next start would after a crash, so that nothing more of
   * the attempt is stored.
   */
  private void crash(Attempt attempt) {
    crashed = attempt;
    Store tables = requireNonNull(store);
    tables
        .db()
        .change(sql -> tables.leases().recover(sql, StepLeases.Abandoned.of(attempt.claim())));
  }

  /** A database failure halts an attempt, and no error handler of a route sees it. */
  private void requireAlive(Attempt attempt) {
    if (attempt.equals(crashed)) {
      throw new DatabaseException("the process has crashed");
    }
  }

  /** A reply that always names a next page would otherwise keep a run going for ever. */
  private void requireNoCircle(SentMessage call) {
    Claim claim = call.attempt().claim();
    Set<Long> steps =
        stepsByCall.computeIfAbsent(List.of(claim.runId(), call.shape()), any -> new HashSet<>());
    steps.add(claim.stepId());
    if (steps.size() > MOST_ALIKE) {
      throw new Hold(
          MOST_ALIKE
              + " steps of this run have made the very same call, so it seems to go round in a circle. Give the reply a path or times");
    }
  }

  /** Gives false if a gateway answers in the service's place. */
  private boolean arrive(Arrival arrival) throws IOException {
    if (fault == null || arrival.isAlert() || --untilFault != 0) {
      return arrivals.add(arrival);
    }
    struck = arrival;
    boolean gateway = fault == Fault.GATEWAY_ERROR;
    if (gateway ? arrival.sent().mayActBefore502() : fault != Fault.CRASH_BEFORE) {
      arrivals.add(arrival);
    }
    if (gateway) {
      return false;
    } else if (fault != Fault.LOST_REPLY) {
      crash(arrival.sent().attempt());
      requireAlive(arrival.sent().attempt());
    }
    throw new IOException(LOST);
  }

  /**
   * All that has arrived, by run and step, so that the order does not depend on which thread was
   * first.
   */
  synchronized List<Arrival> arrivals() {
    return arrivals.stream()
        .sorted(
            Comparator.comparing((Arrival each) -> each.sent().attempt().claim().runId())
                .thenComparing(each -> each.sent().attempt().claim().stepId()))
        .toList();
  }

  /**
   * The reply to the struck call, if that call has had its effect. A person would find that out by
   * looking.
   */
  synchronized Optional<Reply> lostAnswer() {
    return Optional.ofNullable(struck)
        .filter(call -> fault != Fault.CRASH_BEFORE && call.hasEffect())
        .map(Arrival::answer);
  }

  /** Such as "a lost reply to crm POST /orders". */
  synchronized String describeFault() {
    return requireNonNull(fault).words
        + " "
        + (struck == null ? "a call that was not made" : struck.label());
  }
}
