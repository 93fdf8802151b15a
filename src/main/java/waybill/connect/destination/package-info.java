/**
 * Owns {@code destination:NAME}, the calls to HTTP services. Each call passes a gate, and is
 * recorded with its secrets removed.
 */
@NullMarked
package waybill.connect.destination;

import org.jspecify.annotations.NullMarked;
