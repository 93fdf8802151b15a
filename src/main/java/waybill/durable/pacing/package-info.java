/**
 * Owns whether a call may go now: rate limits, pauses that a service asked for, and outages. A step
 * that may not call waits as a row.
 */
@NullMarked
package waybill.durable.pacing;

import org.jspecify.annotations.NullMarked;
