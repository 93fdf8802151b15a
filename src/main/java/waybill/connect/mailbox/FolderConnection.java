package waybill.connect.mailbox;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import org.eclipse.angus.mail.iap.ProtocolException;
import waybill.connect.account.MailAccount;

/**
 * An open folder: all that differs between the protocols. Its mails have UIDs, which rise as they
 * come. A {@link CommandFailedException} or a {@link ConnectionException} may be the fault of the
 * mails that were asked for. Any other is the account's.
 */
interface FolderConnection extends AutoCloseable {
  /** Says that a mail is larger than its envelope said. Its next envelope is right. */
  final class Resized extends ProtocolException {}

  static FolderConnection open(WatchedFolder watch, boolean movesMail, MailboxComponent.Parts parts)
      throws IOException, ProtocolException {
    MailAccount account = watch.mailbox().account();
    if (account.graph() != null) {
      return new GraphConnection(watch, parts.graphs().of(account), parts.store());
    }
    ImapConnection imap = new ImapConnection(account, parts.network());
    try {
      imap.open(watch, movesMail, parts.tokens());
    } catch (IOException | ProtocolException | RuntimeException e) {
      imap.close();
      throw e;
    }
    return imap;
  }

  /** Changes when the UIDs no longer mean the same mails. */
  long uidValidity();

  /** A UID above those of all mails that were in the folder when it was opened. */
  long uidNext() throws ProtocolException;

  long[] uidsAfter(long last) throws ProtocolException;

  /** Those of the UIDs that are still in the folder. */
  List<Long> existing(List<Long> uids) throws ProtocolException;

  /** The envelopes that the server gives, in the order of their UIDs. */
  List<MailEnvelope> envelopes(List<Long> uids, Instant now) throws ProtocolException;

  /** The whole of each small mail that the server gives. */
  Map<Long, byte[]> bodies(List<Long> uids) throws ProtocolException;

  /** Up to {@code most} bytes of a large mail. Its stated size is only an estimate. */
  byte[] start(long uid, long estimate, int most) throws ProtocolException;

  default String whyNotGiven(long uid) {
    return "the server lists it but does not give it";
  }

  void move(List<Long> uids, String folder) throws ProtocolException;

  /**
   * Waits until the server announces mail, but no longer than {@code longest}. Gives false if it
   * cannot, and the caller must pause instead.
   */
  default boolean idle(Duration longest, ScheduledExecutorService timer) throws ProtocolException {
    return false;
  }

  default void endIdle() {}

  @Override
  default void close() {}

  /** Throws if the account may not move mail, where opening the folder has not shown that. */
  default void requireMayMove() throws IOException {}
}
