/**
 * Owns what people read of runs: search, counts and who did what. It also removes their content, by
 * retention and erasure.
 */
@NullMarked
package waybill.durable.history;

import org.jspecify.annotations.NullMarked;
