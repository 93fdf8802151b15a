package waybill.connect.mailbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.mail.Flags;
import jakarta.mail.MessagingException;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import org.eclipse.angus.mail.imap.protocol.FLAGS;
import org.eclipse.angus.mail.imap.protocol.INTERNALDATE;
import org.eclipse.angus.mail.imap.protocol.RFC822SIZE;
import waybill.data.text.MimeParser;

/** What is known of a message before its body is fetched. */
record MailEnvelope(
    long uid, long size, Instant receivedAt, boolean seen, boolean deleted, String subject) {
  /** A date before this counts as missing, because Jakarta Mail reads a year of zeros as 2000. */
  private static final Instant EARLIEST = Instant.parse("2000-02-01T00:00:00Z");

  /** Reads the envelope. Returns nothing if the server left out the flags, size or header. */
  static Optional<MailEnvelope> of(long uid, FetchedMessage message, Instant now) {
    Optional<FLAGS> flags = message.item(FLAGS.class);
    Optional<RFC822SIZE> size = message.item(RFC822SIZE.class);
    byte[] header = message.body().orElse(new byte[0]);
    boolean deleted = flags.isPresent() && flags.get().contains(Flags.Flag.DELETED);
    if (flags.isEmpty() || size.isEmpty() || (new String(header, UTF_8).isBlank() && !deleted)) {
      return Optional.empty();
    }
    Instant receivedAt =
        real(message.item(INTERNALDATE.class).map(INTERNALDATE::getDate))
            .or(() -> real(sentAt(header)).filter(now::isAfter))
            .orElse(now);
    return Optional.of(
        new MailEnvelope(
            uid,
            size.get().size,
            receivedAt,
            flags.get().contains(Flags.Flag.SEEN),
            deleted,
            subject(header)));
  }

  static String subject(byte[] header) {
    try {
      return MimeParser.header(MimeParser.parse(header), "Subject");
    } catch (MessagingException | RuntimeException e) {
      return new String(header, UTF_8);
    }
  }

  private static Optional<Date> sentAt(byte[] header) {
    try {
      return Optional.ofNullable(MimeParser.parse(header).getSentDate());
    } catch (MessagingException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static Optional<Instant> real(Optional<Date> date) {
    return date.map(Date::toInstant).filter(EARLIEST::isBefore);
  }
}
