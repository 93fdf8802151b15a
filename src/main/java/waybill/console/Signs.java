package waybill.console;

import java.util.List;
import waybill.mailbox.Mailboxes;
import waybill.outbound.Gatekeeper;

/** What the running process knows that the database does not. */
public record Signs(Gatekeeper gates, Mailboxes mailboxes, List<RouteOutline> routes) {}
