/**
 * Owns the HTTP API: starting runs, following them, and who may do which. Every resource names its
 * roles, and one that does not is closed.
 */
@NullMarked
package waybill.operate.api;

import org.jspecify.annotations.NullMarked;
