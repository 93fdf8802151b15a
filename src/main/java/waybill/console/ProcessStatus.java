package waybill.console;

import java.util.List;
import java.util.Map;
import waybill.destination.DestinationComponent;
import waybill.mailbox.Mailboxes;
import waybill.pacing.Gatekeeper;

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
