/**
 * Owns the state machine of runs and steps: claims, signals, undos and problems. It knows nothing
 * of Camel.
 */
@NullMarked
package waybill.durable.queue;

import org.jspecify.annotations.NullMarked;
