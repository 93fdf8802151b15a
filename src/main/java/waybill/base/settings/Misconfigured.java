package waybill.base.settings;

/** Start-up cannot go on. The message is all that the operator needs. */
public final class Misconfigured extends RuntimeException {
  public Misconfigured(String message) {
    super(message, null, false, false);
  }
}
