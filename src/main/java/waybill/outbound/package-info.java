/**
 * Owns calls to the outside: HTTP destinations, webhooks and outgoing mail. Each call passes a gate
 * (rate limit, Retry-After, outage) and is recorded with its secrets removed.
 */
@NullMarked
package waybill.outbound;

import org.jspecify.annotations.NullMarked;
