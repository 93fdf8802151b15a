package waybill.durable;

import org.jspecify.annotations.Nullable;

/** A failure that may be over in a moment. Routes name this class to redeliver from memory. */
public final class Blip extends TryAgain {
  public Blip(String cause, @Nullable String signal) {
    super(cause, signal, null);
  }

  /** The same failure, for a call that must not be repeated from memory. */
  public TryAgain lasting() {
    return new TryAgain(String.valueOf(getMessage()), signal(), null);
  }
}
