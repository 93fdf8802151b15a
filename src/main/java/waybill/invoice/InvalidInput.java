package waybill.invoice;

import java.util.function.Supplier;
import waybill.base.HttpProblem;

/** Input that cannot be taken. The message names the value and the cause. */
final class InvalidInput extends RuntimeException {
  InvalidInput(String cause) {
    super(cause, null, false, false);
  }

  /** Runs the work. A refusal becomes a 422 whose text begins with {@code lead}. */
  static <T> T asProblem(String lead, Supplier<T> work) {
    try {
      return work.get();
    } catch (InvalidInput e) {
      throw new HttpProblem(422, lead + e.getMessage());
    }
  }
}
