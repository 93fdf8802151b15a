package waybill.connect.outbox;

import jakarta.mail.Address;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;

/**
 * What an SMTP server has refused of one mail.
 *
 * @param sentToOthers whether the mail went to the recipients who are not named here
 * @param forGood the server's words for each recipient whom it refused permanently
 * @param forNow the server's words for each recipient who may be tried again
 * @param wholeMail whether the server will never take this mail
 */
record SmtpRefusal(
    boolean sentToOthers,
    Map<String, String> forGood,
    Map<String, String> forNow,
    boolean wholeMail) {
  /**
   * Reads the refusal from a failure. A refused sender does not count against the mail: like a
   * refused password, it is a fault of the account.
   */
  static SmtpRefusal in(Exception failure) {
    Map<String, String> forGood = new TreeMap<>();
    Map<String, String> forNow = new TreeMap<>();
    for (Exception each = failure;
        each instanceof MessagingException link;
        each = link.getNextException()) {
      if (link instanceof SMTPAddressFailedException recipient) {
        (isForGood(recipient.getReturnCode()) ? forGood : forNow)
            .put(
                recipient.getAddress().getAddress(),
                String.valueOf(recipient.getMessage()).strip());
      }
    }
    Address[] sent =
        failure instanceof SendFailedException partly ? partly.getValidSentAddresses() : null;
    boolean wholeMail =
        failure instanceof SMTPSendFailedException command
            ? isForGood(command.getReturnCode()) && !command.getCommand().startsWith("MAIL")
            : !forGood.isEmpty() && forNow.isEmpty();
    return new SmtpRefusal(sent != null && sent.length > 0, forGood, forNow, wholeMail);
  }

  /** A 5xx code is permanent, except for 530, which only asks for a sign-in. */
  private static boolean isForGood(int code) {
    return code / 100 == 5 && code != 530;
  }
}
