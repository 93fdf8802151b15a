package waybill.mailbox;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import waybill.store.Runs;
import waybill.store.Store;

/**
 * Gives each distinct mail a key of its own, and a true repeat the key that it had. A receiver
 * ignores a second body under one key, so sharing a key would silently lose the second mail.
 */
final class MailKeys {
  /** Short, printable, and not in the space of keys that Waybill makes for mails or API callers. */
  private static final Pattern USABLE = Pattern.compile("(?i)(?!mail:|api:)[!-~]{1,200}");

  private final Store store;
  private final Map<String, String> uncommitted = new HashMap<>();

  /** Lives for one transaction's mails. */
  MailKeys(Store store) {
    this.store = store;
  }

  String keyOf(Mail mail) {
    String id = mail.messageId();
    if (USABLE.matcher(id).matches()) {
      String owner =
          uncommitted.computeIfAbsent(
              id,
              key ->
                  store.db().read(sql -> store.runs().withKey(sql, key)).stream()
                      .map(Runs.Known::digest)
                      .findFirst()
                      .orElse(mail.digest()));
      if (owner.equals(mail.digest())) {
        return id;
      }
    }
    return "mail:" + mail.fingerprint();
  }
}
