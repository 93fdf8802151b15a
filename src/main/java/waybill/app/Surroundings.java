package waybill.app;

import java.time.Clock;
import java.util.function.UnaryOperator;
import waybill.connect.destination.CallTransport;
import waybill.connect.outbox.MailTransport;

/**
 * The clock, the transports and the databases that a Waybill works with.
 *
 * @param lasting whether work is stored in the site's database. If not, it is stored in memory, and
 *     nothing is taken that would then be lost: no mail from a mailbox, and no new refresh token.
 * @param otherDatabases whether a feature may use a database server of its own
 */
public record Surroundings(
    Clock clock,
    CallTransport.Choice calls,
    UnaryOperator<MailTransport> mails,
    boolean lasting,
    boolean otherDatabases) {
  /** The servers that the settings name. */
  public static Surroundings real(Clock clock, boolean lasting) {
    return new Surroundings(clock, (name, base, network) -> network, smtp -> smtp, lasting, true);
  }
}
