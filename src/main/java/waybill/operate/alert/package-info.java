/**
 * Owns when a person is told, and of what: it turns the stored problems into alert events, and
 * calls the heartbeat while all is well. What an alert says and where it goes is up to routes.
 */
@NullMarked
package waybill.operate.alert;

import org.jspecify.annotations.NullMarked;
