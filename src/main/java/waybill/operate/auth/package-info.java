/**
 * Owns who may do what: the admin's password, API keys, single sign-on and the sessions of
 * browsers. Nobody gets in by default.
 */
@NullMarked
package waybill.operate.auth;

import org.jspecify.annotations.NullMarked;
