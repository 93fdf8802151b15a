/**
 * Owns the handing of due steps to workers: claims and their leases, schedules, deadlines and what
 * follows a failure. It runs no route itself.
 */
@NullMarked
package waybill.durable.dispatch;

import org.jspecify.annotations.NullMarked;
