package waybill.connect.outbox;

import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.util.Optional;
import waybill.durable.journal.Attempt;

/** Carries mails to the mail server. */
public interface MailTransport {
  /**
   * Hands over the message that was composed of the letter. Gives the failure, unless the server
   * has taken it for all recipients.
   */
  Optional<Exception> send(Attempt attempt, OutgoingMail letter, MimeMessage message)
      throws MessagingException;
}
