/** Requests to a mailbox that Microsoft Graph serves, for reading and for sending. */
@NullMarked
package waybill.connect.graph;

import org.jspecify.annotations.NullMarked;
