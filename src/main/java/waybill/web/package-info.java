/**
 * Owns what all pages share: rendering, the cookies that remember who uses a browser, and signing
 * in by password or OpenID Connect.
 */
@NullMarked
package waybill.web;

import org.jspecify.annotations.NullMarked;
