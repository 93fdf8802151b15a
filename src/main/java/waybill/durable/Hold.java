package waybill.durable;

/** The step cannot go on until a person acts. The message is the cause, in that person's terms. */
public final class Hold extends RuntimeException {
  public Hold(String cause) {
    super(cause, null, false, false);
  }
}
