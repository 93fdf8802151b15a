/**
 * Owns the SQL and the transactions: runs, steps, attempts and the rows that pace and report them.
 * It knows nothing of Camel.
 */
@NullMarked
package waybill.store;

import org.jspecify.annotations.NullMarked;
