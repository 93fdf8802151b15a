package waybill.durable;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A call to the outside failed, and the step should be tried again. */
public sealed class TryAgain extends RuntimeException permits Blip {
  private final @Nullable String signal;
  private final @Nullable Instant at;

  /**
   * @param signal ends the back-off early
   * @param at the time that the other side asked for, instead of the back-off
   */
  public TryAgain(String cause, @Nullable String signal, @Nullable Instant at) {
    super(cause, null, false, false);
    this.signal = signal;
    this.at = at;
  }

  public @Nullable String signal() {
    return signal;
  }

  public @Nullable Instant at() {
    return at;
  }
}
