/**
 * Owns {@code durable:NAME}, a {@code seda:} that survives a crash, and {@code run:}, with which a
 * route holds or fails its run. Other components build on its {@link waybill.durable.Attempt}.
 */
@NullMarked
package waybill.durable;

import org.jspecify.annotations.NullMarked;
