/**
 * Owns the {@code mailbox:} trigger. It reads a folder by UID cursor, and commits each page of raw
 * mails together with the cursor.
 */
@NullMarked
package waybill.connect.mailbox;

import org.jspecify.annotations.NullMarked;
