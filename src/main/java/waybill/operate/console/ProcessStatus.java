package waybill.operate.console;

import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import waybill.connect.destination.DestinationComponent;
import waybill.connect.mailbox.MailboxMonitor;
import waybill.durable.pacing.GateRegistry;

/**
 * What the running process knows that the database does not.
 *
 * @param caseSettings the settings that a test case needs to behave as this site does. None is a
 *     secret.
 */
public record ProcessStatus(
    GateRegistry gates,
    MailboxMonitor mailboxes,
    List<RouteOutline> routes,
    DestinationComponent destinations,
    Map<String, String> caseSettings,
    CamelContext context) {}
