/**
 * Owns what operators look at: the console's pages with their sign-in, and the Prometheus metrics.
 * It reads the store, and changes things through the API and approval packages.
 */
@NullMarked
package waybill.operate.console;

import org.jspecify.annotations.NullMarked;
