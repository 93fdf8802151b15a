package waybill.invoice;

/** Input that cannot be taken. The message names the value and the cause. */
final class Refusal extends RuntimeException {
  Refusal(String cause) {
    super(cause, null, false, false);
  }
}
