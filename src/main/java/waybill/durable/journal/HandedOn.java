package waybill.durable.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.Hold;
import waybill.durable.dispatch.RunEvents;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.Claim;
import waybill.durable.queue.CollectedItem;
import waybill.durable.queue.Lane;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.Store;

/**
 * What an attempt hands on if it ends as done: steps of its run, other runs, signals, and items for
 * batches.
 */
final class HandedOn {
  /** More than this many steps and runs are a bulk, which must not delay other work. */
  private static final int MOST_BEFORE_BULK = 20;

  final List<NewStep> steps = new ArrayList<>();
  final List<NewRun> runs = new ArrayList<>();
  final List<NewSignal> signals = new ArrayList<>();
  private final List<CollectedItem> items = new ArrayList<>();

  private final Map<Long, Integer> alike = new HashMap<>();

  /**
   * Adds a step that is handed off at that site. Equal items of a split are told apart by their
   * count.
   */
  void add(Claim from, NewStep step, String site) {
    steps.add(step.withLineage(Digest.number(lineage(from, site))));
  }

  /** Adds the body as an item for the flow's next batch. */
  void collect(Claim from, String flow, Exchange exchange, Store store) {
    Payload body = ExchangePayloads.bodyToKeep(exchange);
    String json =
        body.body().length > CollectedItem.LARGEST
            ? ""
            : Json.text(ExchangePayloads.jsonOf(exchange));
    if (json.isEmpty() || json.getBytes(UTF_8).length > CollectedItem.LARGEST) {
      throw new Hold("an item for durable:" + flow + " is larger than 1 MB");
    }
    String origin =
        Digest.of(
            store.names().firstOf(from.flow()),
            from.origin().key(),
            lineage(from, RoutePosition.of(exchange).countSite()));
    String event =
        RunEvents.MARKS.stream()
            .filter(mark -> exchange.getVariable(mark) != null)
            .findFirst()
            .orElse(null);
    items.add(
        new CollectedItem(
            flow, from.runId(), origin, event, from.origin().receivedAt(), store.now(), json));
  }

  private String lineage(Claim from, String site) {
    return Digest.of(
        from.lineage() + " " + alike.merge(Digest.number(site), 1, Integer::sum), site);
  }

  /** What the history says of the signals and the items. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    signals.forEach(signal -> lines.add("Sent the signal " + signal.key()));
    if (!items.isEmpty()) {
      items.stream()
          .collect(Collectors.groupingBy(CollectedItem::flow, TreeMap::new, Collectors.counting()))
          .forEach(
              (flow, count) ->
                  lines.add("Left " + Plural.of(count, "item") + " for a batch of " + flow));
    }
    return lines;
  }

  boolean isEmpty() {
    return steps.isEmpty() && runs.isEmpty() && signals.isEmpty() && items.isEmpty();
  }

  boolean hasTwoJoins() {
    return steps.size() > 1 && steps.stream().filter(NewStep::isJoin).count() > 1;
  }

  /** All that follows from a step of a bulk belongs to that bulk. */
  AttemptOutcome.Done done(Claim claim, List<NewRun> ifLast, Payload result, Payload body) {
    if (claim.lane() == Lane.BULK || steps.size() + runs.size() > MOST_BEFORE_BULK) {
      steps.replaceAll(NewStep::inBulk);
      runs.replaceAll(NewRun::inBulk);
    }
    return new AttemptOutcome.Done(
        List.copyOf(steps),
        List.copyOf(runs),
        List.copyOf(signals),
        List.copyOf(items),
        ifLast,
        result,
        body);
  }
}
