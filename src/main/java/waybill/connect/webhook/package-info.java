/** Signed webhooks that start runs. */
@NullMarked
package waybill.connect.webhook;

import org.jspecify.annotations.NullMarked;
