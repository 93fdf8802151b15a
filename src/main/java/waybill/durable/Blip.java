package waybill.durable;

/** A failure that may be over in a moment. Routes name this class to redeliver from memory. */
public final class Blip extends TryAgain {
  public Blip(String cause, String signal) {
    super(cause, signal, null);
  }
}
