/**
 * Owns reading what people send: a mail's text and attachments, and the one JSON object in them.
 * Everything here is pure, and what it cannot read with certainty it holds with a cause.
 */
@NullMarked
package waybill.data.text;

import org.jspecify.annotations.NullMarked;
