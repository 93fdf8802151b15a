package waybill.connect.mailbox;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import waybill.connect.account.MailAccount;
import waybill.data.text.EncodedWords;

/**
 * What one route takes from a mailbox.
 *
 * @param subject as {@link #squeezed} gives it; empty matches every mail
 */
record WatchedFolder(MailboxSettings mailbox, String folder, String subject) {
  private static final Pattern SPACING = Pattern.compile("[\\s\\p{Z}\\p{Cf}]+");

  /** A subject without its case and spacing. */
  static String squeezed(String subject) {
    return SPACING.matcher(subject).replaceAll("").toLowerCase(Locale.ROOT);
  }

  boolean matches(String other) {
    return squeezed(other).contains(subject);
  }

  /** Whether the subject matches, or might match if its undecodable parts could be read. */
  boolean mayMatch(String other) {
    return matches(other)
        || EncodedWords.anyIn(other)
        || (other.indexOf('\uFFFD') >= 0 && ascii(squeezed(other)).contains(ascii(subject)));
  }

  private static String ascii(String text) {
    return text.replaceAll("[^!-~]", "");
  }

  /**
   * Names the route's cursor. A changed account, folder or subject gets a new cursor, as at a first
   * start. The host is left out, so that a new host counts as the same mailbox, rebuilt.
   */
  String cursorName() {
    return String.join(
        " ",
        String.valueOf(mailbox.account().username()).toLowerCase(Locale.ROOT),
        mailbox.name(),
        folder,
        subject);
  }

  /** The mailbox's {@code since} setting, as a cursor stores it. */
  String since() {
    return Objects.toString(mailbox.since(), "");
  }

  /** Whether both read one folder of one account, whatever their settings are called. */
  boolean hasSameFolder(WatchedFolder other) {
    MailAccount mine = mailbox.account();
    MailAccount theirs = other.mailbox.account();
    return mine.host().equalsIgnoreCase(theirs.host())
        && String.valueOf(mine.username()).equalsIgnoreCase(String.valueOf(theirs.username()))
        && folder.equalsIgnoreCase(other.folder);
  }

  /** The name in alerts and health checks. */
  String label() {
    return "mailbox " + mailbox.name() + "/" + folder;
  }
}
