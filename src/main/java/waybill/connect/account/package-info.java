/**
 * Owns how Waybill reaches and signs in to other systems: addresses, TLS, passwords and OAuth2
 * tokens, each read from one group of settings.
 */
@NullMarked
package waybill.connect.account;

import org.jspecify.annotations.NullMarked;
