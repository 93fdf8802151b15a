/**
 * Owns reading what people send: a mail's text and attachments, and the JSON or form in them. What
 * it cannot read with certainty it holds with a cause. It also fills mail templates.
 */
@NullMarked
package waybill.data.text;

import org.jspecify.annotations.NullMarked;
