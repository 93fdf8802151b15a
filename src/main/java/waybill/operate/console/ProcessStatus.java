package waybill.operate.console;

import java.util.List;
import java.util.Map;
import waybill.connect.destination.DestinationComponent;
import waybill.connect.mailbox.Mailboxes;
import waybill.durable.pacing.Gatekeeper;

/**
 * What the running process knows that the database does not.
 *
 * @param caseSettings the settings that a test case needs to behave as this site does. None is a
 *     secret.
 */
public record ProcessStatus(
    Gatekeeper gates,
    Mailboxes mailboxes,
    List<RouteOutline> routes,
    DestinationComponent destinations,
    Map<String, String> caseSettings) {}
