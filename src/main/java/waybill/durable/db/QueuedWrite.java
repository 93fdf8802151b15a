package waybill.durable.db;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One item of a batch on its way to the disk. */
record QueuedWrite<I, O>(BatchedWork<I, O> batch, I item, CompletableFuture<O> result) {
  /**
   * Runs a group's jobs, batch by batch, and gives the actions that complete their futures after
   * the commit.
   */
  static List<Runnable> runAll(Sql sql, List<QueuedWrite<?, ?>> group) {
    Map<BatchedWork<?, ?>, List<QueuedWrite<?, ?>>> batches = new LinkedHashMap<>();
    group.forEach(job -> batches.computeIfAbsent(job.batch(), batch -> new ArrayList<>()).add(job));

    List<Runnable> completions = new ArrayList<>();
    batches.values().forEach(alike -> completions.add(alike.get(0).run(sql, alike)));
    return completions;
  }

  /** Runs jobs of this job's batch, and gives the action that completes their futures. */
  @SuppressWarnings("unchecked") // equal batches have one pair of types
  private Runnable run(Sql sql, List<QueuedWrite<?, ?>> alike) {
    List<QueuedWrite<I, O>> jobs = alike.stream().map(job -> (QueuedWrite<I, O>) job).toList();
    List<O> values = batch.apply(sql, jobs.stream().map(QueuedWrite::item).toList());
    return () -> {
      for (int i = 0; i < jobs.size(); i++) {
        jobs.get(i).result().complete(values.get(i));
      }
    };
  }
}
