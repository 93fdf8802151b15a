/**
 * Owns {@code outbox:NAME}, the mail that routes send. Each mail passes the gate of the SMTP
 * server.
 */
@NullMarked
package waybill.connect.outbox;

import org.jspecify.annotations.NullMarked;
