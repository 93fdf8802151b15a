package waybill.durable.dispatch;

/**
 * How many claims a consumer should hold: one for each worker, and as many more as the workers will
 * start within a moment. Fast steps then never wait for a commit, and slow ones hoard nothing.
 */
final class PrefetchLimit {
  private static final double AHEAD_NANOS = 200e6;
  private static final int MOST_AHEAD = 256;

  /** Attempts that Camel holds for a quick redelivery occupy no worker, but do occupy memory. */
  private static final int MOST_UNFINISHED = 1000;

  private final int workers;
  private double averageNanos = Double.POSITIVE_INFINITY;
  private int atWorkers;
  private int unfinished;

  PrefetchLimit(int workers) {
    this.workers = workers;
  }

  /** How many to claim now. None while the workers have plenty, so that claims come in batches. */
  int wanted() {
    int ahead = ahead();

    int room = Math.min(workers + ahead - atWorkers, workers + MOST_UNFINISHED - unfinished);
    return room > ahead / 2 ? room : 0;
  }

  private int ahead() {
    return (int) Math.min(MOST_AHEAD, workers * AHEAD_NANOS / averageNanos);
  }

  void claimed(int count) {
    atWorkers += count;
    unfinished += count;
  }

  void workerFreed(long nanos) {
    atWorkers--;
    averageNanos = Double.isInfinite(averageNanos) ? nanos + 1.0 : 0.9 * averageNanos + 0.1 * nanos;
  }

  void finished() {
    unfinished--;
  }
}
