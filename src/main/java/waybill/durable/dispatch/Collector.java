package waybill.durable.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.db.Sql;
import waybill.durable.queue.CollectedItem;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;

/**
 * Makes batches of collected items. A batch's run starts in the transaction that removes its items,
 * so each item is in exactly one.
 */
public record Collector(Dispatcher dispatcher) {
  private static final int LARGEST_BATCH = 4 << 20;

  /**
   * When a flow's items become a batch.
   *
   * @param most this many make one at once
   * @param dueAt gives the latest time for the batch, from that of its first item
   */
  public record Terms(int most, UnaryOperator<Instant> dueAt) {}

  Optional<Instant> tend(Instant now) {
    for (StepOptions step : dispatcher.steps()) {
      Terms terms = step.collect();
      Database db = dispatcher.store().db();
      while (terms != null
          && dispatcher.isRunning()
          && !db.read(sql -> due(sql, step.name(), terms, now)).isEmpty()) {
        db.change(
            sql -> {
              sql.lock("batches");
              start(sql, step.name(), CollectedItem.take(sql, due(sql, step.name(), terms, now)));
            });
      }
    }
    return Optional.empty();
  }

  /** The ids of the next batch's items, or none if it is not due. */
  private static List<Long> due(Sql sql, String flow, Terms terms, Instant now) {
    List<CollectedItem.Head> oldest = CollectedItem.oldest(sql, flow, terms.most());
    List<Long> ids = new ArrayList<>();
    long bytes = 1;
    for (CollectedItem.Head item : oldest) {
      bytes += item.size() + 1;
      if (bytes > LARGEST_BATCH) {
        return ids;
      }
      ids.add(item.id());
    }
    return ids.isEmpty()
            || ids.size() == terms.most()
            || !terms.dueAt().apply(oldest.get(0).addedAt()).isAfter(now)
        ? ids
        : List.of();
  }

  /** The key follows from the items, so that after a restore no other batch gets it. */
  private void start(Sql sql, String flow, List<CollectedItem> items) {
    if (items.isEmpty()) {
      return; // another node was first
    }
    String key =
        CollectedItem.BATCH
            + Digest.of(items.stream().map(CollectedItem::origin).toArray(String[]::new));
    RunOrigin origin =
        RunOrigin.of(key, Collections.min(items.stream().map(CollectedItem::receivedAt).toList()));
    ObjectNode marks = Json.object();
    if (items.stream().allMatch(item -> item.event() != null)) {
      items.forEach(item -> marks.put(requireNonNull(item.event()), key));
    }
    Payload list =
        Payload.json(items.stream().map(CollectedItem::json).collect(joining(",", "[", "]")))
            .withVariables(Json.text(marks));
    KnownRun batch =
        dispatcher
            .store()
            .starts()
            .start(sql, flow, origin, List.of(dispatcher.asFirst(new NewStep(flow, list), origin)));
    CollectedItem.link(sql, batch.id(), items);
  }
}
