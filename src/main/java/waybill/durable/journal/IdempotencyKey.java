package waybill.durable.journal;

import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.queue.KeptKey;

/**
 * A call's idempotency key.
 *
 * @param text null until a key is needed
 * @param spoiled the next attempt needs another
 * @param kept where the key is stored from before its run was restarted, until this entry has it
 */
record IdempotencyKey(@Nullable String text, boolean spoiled, @Nullable KeptKey kept) {
  IdempotencyKey(@Nullable String text) {
    this(text, false, null);
  }

  IdempotencyKey renewed() {
    return new IdempotencyKey(text == null ? null : Digest.of(text, "renewed"));
  }
}
