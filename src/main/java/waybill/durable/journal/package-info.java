/**
 * Owns one attempt of a step: the journal of its calls and waits, and the guard around Camel's
 * patterns. Other components reach it through {@link waybill.durable.journal.Attempt}.
 */
@NullMarked
package waybill.durable.journal;

import org.jspecify.annotations.NullMarked;
