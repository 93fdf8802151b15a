/**
 * Owns the business's tables: invoice requests, approval rules and the audit, with the ways into
 * and out of them. The flow that works on them is in {@code routes/}.
 */
@NullMarked
package waybill.invoice;

import org.jspecify.annotations.NullMarked;
