/**
 * Owns the {@code waybill.*} settings: where they come from, their types, and the one message that
 * names all that are wrong. It also knows which values are secrets.
 */
@NullMarked
package waybill.base.settings;

import org.jspecify.annotations.NullMarked;
