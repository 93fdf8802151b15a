/**
 * Owns the test cases that stand beside the routes. It plays them on the real engine, with a clock
 * that it moves and with stand-ins for all that is outside.
 */
@NullMarked
package waybill.app.cases;

import org.jspecify.annotations.NullMarked;
