/**
 * The engine. Its top has the components {@code durable:} and {@code run:}, what other components
 * build on, and the exceptions that routes name.
 */
@NullMarked
package waybill.durable;

import org.jspecify.annotations.NullMarked;
