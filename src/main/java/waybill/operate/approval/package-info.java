/**
 * Owns "ask a person and wait": the {@code approval:} endpoints, and the page on which an
 * identified approver decides. What is asked, and what follows, is up to routes.
 */
@NullMarked
package waybill.operate.approval;

import org.jspecify.annotations.NullMarked;
