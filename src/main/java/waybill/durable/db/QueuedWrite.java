package waybill.durable.db;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One item of a batch on its way to the disk. */
record QueuedWrite<I, O>(BatchedWork<I, O> batch, I item, CompletableFuture<O> result) {
  /**
   * Runs a group's jobs, batch by batch, and gives the actions that complete their futures after
   * the commit.
   */
  static List<Runnable> runAll(Sql sql, List<QueuedWrite<?, ?>> group) {
    Map<BatchedWork<?, ?>, List<QueuedWrite<?, ?>>> batches = new LinkedHashMap<>();
    group.forEach(job -> batches.computeIfAbsent(job.batch(), batch -> new ArrayList<>()).add(job));

    // The batch that works last queues its queries first, so that it takes its locks before any
    // batch draws ids.
    Deque<Supplier<Runnable>> reading = new ArrayDeque<>();
    for (boolean last : List.of(true, false)) {
      batches.forEach(
          (batch, alike) -> {
            if (batch instanceof BatchedWork.ReadingFirst<?, ?> reads
                && reads.outdatesReads() == last) {
              reading.addFirst(alike.get(0).begin(sql, alike));
            }
          });
    }
    List<Runnable> completions = new ArrayList<>();
    reading.forEach(work -> completions.add(work.get()));
    batches.forEach(
        (batch, alike) -> {
          if (!(batch instanceof BatchedWork.ReadingFirst)) {
            sql.nextJob();
            completions.add(alike.get(0).begin(sql, alike).get());
          }
        });
    return completions;
  }

  /**
   * Begins the given jobs, which all belong to this job's batch. The returned supplier does their
   * work, and gives the action that completes their futures.
   */
  @SuppressWarnings("unchecked") // equal batches have one pair of types
  private Supplier<Runnable> begin(Sql sql, List<QueuedWrite<?, ?>> alike) {
    List<QueuedWrite<I, O>> jobs = alike.stream().map(job -> (QueuedWrite<I, O>) job).toList();
    List<I> items = jobs.stream().map(QueuedWrite::item).toList();
    Supplier<List<O>> work =
        batch instanceof BatchedWork.ReadingFirst<I, O> reads
            ? reads.readFirst(sql, items)
            : () -> batch.apply(sql, items);
    return () -> {
      List<O> values = work.get();
      return () -> {
        for (int i = 0; i < jobs.size(); i++) {
          jobs.get(i).result().complete(values.get(i));
        }
      };
    };
  }
}
