package waybill.rehearsal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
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
import waybill.alert.Reporter;
import waybill.destination.Rehearsal;
import waybill.durable.Call;
import waybill.durable.Hold;
import waybill.queue.Claim;

/**
 * The services and the mail server of a test. They answer as the case says, and note what arrives.
 */
final class StandIns implements Rehearsal {
  private static final int MOST_ALIKE = 300;
  private static final Answer USUAL =
      new Answer(200, Map.of("Content-Type", "application/json"), "{}");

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
  record Arrival(Sent sent, @Nullable Answer answer) {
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
      return sent.attempt().claim().flow().equals(Reporter.FLOW);
    }
  }

  private final List<Arrival> arrivals = new ArrayList<>();
  private final Map<List<Object>, Set<Long>> stepsByCall = new HashMap<>();
  private List<ScriptedReply> replies = List.of();
  private @Nullable Fault fault;
  private int untilFault;
  private @Nullable Arrival struck;

  /** Begins a case. The fault, if there is one, strikes the call or mail with that number. */
  synchronized void begin(List<ScriptedReply> scripted, @Nullable Fault planned, int number) {
    arrivals.clear();
    stepsByCall.clear();
    replies = scripted;
    fault = planned;
    untilFault = number;
    struck = null;
  }

  @Override
  public boolean letsOut(String destination) {
    return false;
  }

  @Override
  public synchronized Answer call(Sent call) throws IOException {
    requireNoCircle(call);
    List<Arrival> effects = arrivals.stream().filter(Arrival::hasEffect).toList();
    Optional<ScriptedReply> reply =
        replies.stream().filter(each -> each.fits(call.shape(), effects)).findFirst();
    Answer answer = reply.map(ScriptedReply::answer).orElse(USUAL);
    if (!arrive(new Arrival(call, answer))) {
      return new Answer(502, Map.of(), "");
    }
    reply.ifPresent(ScriptedReply::use); // a reply that was lost is given again
    return answer;
  }

  @Override
  public synchronized void mail(Sent mail) throws IOException {
    if (!arrive(new Arrival(mail, null))) {
      throw new IOException("the reply was lost");
    }
  }

  /** A reply that always names a next page would otherwise keep a run going for ever. */
  private void requireNoCircle(Sent call) {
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
      arrival.sent().attempt().crash();
    }
    throw new IOException("the reply was lost");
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
  synchronized Optional<Answer> lostAnswer() {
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
