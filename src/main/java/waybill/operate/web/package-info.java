/**
 * Owns what all pages share: rendering, error replies, the admission of requests, and the cookies
 * that remember who uses a browser.
 */
@NullMarked
package waybill.operate.web;

import org.jspecify.annotations.NullMarked;
