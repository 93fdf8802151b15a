package waybill.durable.queue;

import org.jspecify.annotations.Nullable;

/**
 * A run to start, unless its flow has one under that key.
 *
 * @param startedBy the run that starts it, if one does
 */
public record NewRun(RunOrigin origin, NewStep first, @Nullable Long startedBy) {
  public NewRun(RunOrigin origin, NewStep first) {
    this(origin, first, null);
  }

  public NewRun inBulk() {
    return new NewRun(origin, first.inBulk(), startedBy);
  }

  public String flow() {
    return first.name();
  }
}
