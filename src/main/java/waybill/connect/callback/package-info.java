/**
 * Owns the callbacks that tell an API caller how a run ended. Each is a run of its own, and is
 * signed by the Standard Webhooks specification.
 */
@NullMarked
package waybill.connect.callback;

import org.jspecify.annotations.NullMarked;
