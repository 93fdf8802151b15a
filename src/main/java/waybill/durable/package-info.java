/**
 * The engine. Its top has the components {@code durable:}, {@code run:} and {@code store:}, what
 * other components build on, and the exceptions that routes name.
 */
@NullMarked
package waybill.durable;

import org.jspecify.annotations.NullMarked;
