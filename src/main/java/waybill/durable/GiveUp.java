package waybill.durable;

/** The run has failed for good. */
public final class GiveUp extends RuntimeException {
  public GiveUp(String cause) {
    super(cause, null, false, false);
  }
}
