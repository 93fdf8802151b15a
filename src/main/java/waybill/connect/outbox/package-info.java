/** Owns {@code outbox:NAME}, the mail that routes send. Each mail passes the provider's gate. */
@NullMarked
package waybill.connect.outbox;

import org.jspecify.annotations.NullMarked;
