package waybill.durable.dispatch;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import waybill.durable.queue.CollectedItem;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.StepNames;
import waybill.durable.queue.Store;

/**
 * Raises a problem for each name under which work waits that no route of any node takes. Such work
 * outlives an edit, and is kept until a route takes it again.
 */
record UnconsumedWork(Dispatcher dispatcher) {
  private static final String KIND = "unconsumed";

  void report() {
    Store store = dispatcher.store();
    Map<String, String> causes = new HashMap<>();
    Set<String> elsewhere = store.db().read(StepNames::loadedOnAnyNode);
    for (String name : store.db().read(PendingStep::names)) {
      if (dispatcher.step(name).isEmpty() && !elsewhere.contains(name)) {
        causes.put(
            "durable:" + name, "work is waiting for this step, but no loaded route starts from it");
      }
    }
    for (String name : store.db().read(CollectedItem::flows)) {
      if (dispatcher
          .step(name)
          .map(step -> step.collect() == null)
          .orElse(!elsewhere.contains(name))) {
        causes.put(
            "durable:" + name,
            "collected items are waiting for this flow, but no loaded route starts from it with the option collect");
      }
    }
    if (dispatcher.isRunning()
        && !causes.equals(store.db().read(sql -> store.problems().standing(sql, KIND)))) {
      store.db().change(sql -> store.problems().replace(sql, KIND, causes));
    }
  }
}
