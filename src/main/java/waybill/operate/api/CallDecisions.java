package waybill.operate.api;

import static java.util.stream.Collectors.groupingBy;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import waybill.base.Batches;
import waybill.base.HttpProblem;
import waybill.durable.history.ActivityEntry;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;

/** What a person says of all unknown calls to one destination, by API or console. */
@Singleton
public final class CallDecisions {
  private static final int STEPS_A_COMMIT = 200;

  private final Store store;

  CallDecisions(ApiServices api) {
    this.store = api.store();
  }

  /** The decision that a URL of the API names. */
  static JournalEntry.Decision named(String word) {
    return switch (word) {
      case "arrived" -> JournalEntry.Decision.ARRIVED;
      case "send-again" -> JournalEntry.Decision.SEND_AGAIN;
      default -> throw new HttpProblem(404, "The decision is either arrived or send-again.");
    };
  }

  /** How the activity tells of the decision. */
  static String told(JournalEntry.Decision decision) {
    return decision == JournalEntry.Decision.ARRIVED
        ? "said that a call had arrived"
        : "sent a call again";
  }

  /** The destination's unknown calls, oldest first. */
  public List<UnknownCall> open(String destination) {
    return store.db().read(UnknownCall::byDestination).getOrDefault(destination, List.of());
  }

  /** Decides the destination's unknown calls whose ids are chosen, and gives their number. */
  public int decide(
      String destination, Predicate<String> chosen, JournalEntry.Decision decision, String who) {
    // A step is no longer held after its first decision, so its calls share a commit.
    Map<Long, List<UnknownCall>> byStep =
        open(destination).stream()
            .filter(call -> chosen.test(call.id()))
            .collect(groupingBy(UnknownCall::stepId, TreeMap::new, Collectors.toList()));
    return Batches.of(List.copyOf(byStep.values()), STEPS_A_COMMIT).stream()
        .mapToInt(steps -> decide(steps.stream().flatMap(List::stream).toList(), decision, who))
        .sum();
  }

  private int decide(List<UnknownCall> calls, JournalEntry.Decision decision, String who) {
    return store
        .db()
        .write(
            sql -> {
              List<UnknownCall> decided = new ManualRetries(store).decideAll(sql, calls, decision);
              decided.forEach(
                  call ->
                      ActivityEntry.record(sql, store.now(), who, told(decision), call.runId()));
              return decided.size();
            });
  }
}
