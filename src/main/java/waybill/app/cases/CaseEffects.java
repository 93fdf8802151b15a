package waybill.app.cases;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import waybill.base.Plural;
import waybill.durable.history.History;
import waybill.durable.journal.Call;

/** What one play of a case has done to the outside, and how its runs have ended. */
record CaseEffects(List<StandIns.Arrival> arrivals, List<String> ends) {
  static CaseEffects of(List<StandIns.Arrival> arrivals, List<History.Run> runs) {
    return new CaseEffects(
        arrivals.stream().filter(each -> each.hasEffect() && !each.isAlert()).toList(),
        runs.stream().map(run -> run.flow() + " " + run.state()).sorted().toList());
  }

  /** How this play has doubled or lost what the undisturbed one did. */
  List<String> differencesFrom(CaseEffects undisturbed) {
    List<String> found = new ArrayList<>();
    for (String label :
        Stream.concat(undisturbed.arrivals.stream(), arrivals.stream())
            .map(StandIns.Arrival::label)
            .distinct()
            .toList()) {
      long wanted = undisturbed.count(label, any -> true);
      /* A call that is safe to repeat may be how a route gets over a fault, so only one that it always makes can double. */
      boolean alwaysMade = undisturbed.count(label, CaseEffects::isSafePost) > 0;
      long most =
          count(
              label,
              sent -> sent.repeat() != Call.Repeat.IDEMPOTENT || (alwaysMade && isSafePost(sent)));
      long all = count(label, any -> true);
      if (most > wanted) {
        found.add(label + " took effect " + Plural.of(most, "time") + " instead of " + wanted);
      } else if (all < wanted) {
        found.add(
            label
                + " was lost: it took effect "
                + Plural.of(all, "time")
                + " instead of "
                + wanted);
      }
    }
    if (!ends.equals(undisturbed.ends)) {
      found.add("the runs ended as " + ends + " instead of " + undisturbed.ends);
    }
    return found;
  }

  /** Counts the effects of some calls, as the service would have them. */
  private long count(String label, Predicate<SentMessage> counted) {
    return arrivals.stream()
        .filter(each -> each.label().equals(label))
        .map(StandIns.Arrival::sent)
        .filter(counted)
        .map(CaseEffects::identity)
        .distinct()
        .count();
  }

  /** Unlike a PUT or a DELETE, such a call is safe only while its repeats can be recognised. */
  private static boolean isSafePost(SentMessage sent) {
    return sent.repeat() == Call.Repeat.IDEMPOTENT
        && sent.shape().path("method").asText().matches("POST|PATCH");
  }

  /** Calls of one run that differ but have one key. A service would drop all but the first. */
  List<String> sharedKeys() {
    Map<List<Object>, JsonNode> firstBodies = new HashMap<>();
    return arrivals.stream()
        .filter(
            each -> {
              SentMessage sent = each.sent();
              JsonNode body = sent.shape().path("body");
              return sent.key() != null
                  && !firstBodies
                      .computeIfAbsent(
                          List.of(sent.attempt().claim().runId(), each.label(), sent.key()),
                          any -> body)
                      .equals(body);
            })
        .map(
            each ->
                "Two calls "
                    + each.label()
                    + " differ but have the same key, so the second would be lost.")
        .distinct()
        .toList();
  }

  /**
   * What a service would recognise a repeat by: its declared key, or all of a call that is declared
   * harmless. Any other call is unlike every other.
   */
  private static Object identity(SentMessage sent) {
    if (sent.key() != null) {
      return sent.key();
    }
    return sent.repeat() == Call.Repeat.IDEMPOTENT
        ? List.of(sent.shape().path("path"), sent.shape().path("body"))
        : new Object();
  }
}
