package waybill.durable.queue;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import waybill.durable.db.Sql;

/**
 * The names that a database knows. It can be read from the schema of any release.
 *
 * @param steps those that routes have started from, or that work waits for
 * @param flows those of them that have runs, and so keys and perhaps a cursor
 */
public record StoredNames(Set<String> steps, Set<String> flows) {
  public static StoredNames read(Sql sql) {
    if (!sql.hasTable("pending")) {
      return new StoredNames(Set.of(), Set.of());
    }
    Set<String> flows = new TreeSet<>(sql.distinct("flow", "run"));
    Set<String> steps =
        new TreeSet<>(sql.hasTable("step_name") ? sql.distinct("name", "step_name") : List.of());
    if (steps.isEmpty()) {
      steps.addAll(flows);
    }
    flows.retainAll(steps);
    steps.addAll(PendingStep.names(sql));
    return new StoredNames(steps, flows);
  }
}
