package waybill.connect.mailbox;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/**
 * Gives each distinct mail a key of its own, and a true repeat the key that it had. A receiver
 * ignores a second body under one key, so sharing a key would silently lose the second mail.
 */
final class MailKeys {
  /**
   * A Message-ID can be a key if it is short, printable, and unlike the keys that Waybill makes.
   */
  private static final Pattern USABLE = Pattern.compile("(?i)(?!mail:|api:)[!-~]{1,200}");

  private final Map<String, List<String>> digestsOfRuns;
  private final Map<String, String> owners = new HashMap<>();
  private final Store store;
  private final List<IncomingMail> mails;
  private @Nullable List<KnownRun> labelled;

  /** Looks up the keys of one transaction's mails together. An instance serves only those mails. */
  MailKeys(Store store, List<IncomingMail> mails) {
    this.store = store;
    this.mails = mails;
    List<String> ids =
        mails.stream().map(IncomingMail::messageId).filter(USABLE.asMatchPredicate()).toList();
    digestsOfRuns =
        store.db().read(sql -> store.starts().withKeys(sql, ids)).stream()
            .map(KnownRun::origin)
            .collect(
                Collectors.groupingBy(
                    RunOrigin::key, Collectors.mapping(RunOrigin::digest, Collectors.toList())));
  }

  /** Whether {@link #keyOf} gave out this Message-ID as a key, and no run had it before. */
  boolean isUnused(String key) {
    return owners.containsKey(key) && !digestsOfRuns.containsKey(key);
  }

  String keyOf(IncomingMail mail) {
    String id = mail.messageId();
    if (USABLE.matcher(id).matches()
        && owners.computeIfAbsent(id, key -> ownerOf(key, mail)).equals(mail.digest())) {
      return id;
    }
    return "mail:" + mail.fingerprint();
  }

  /**
   * The key of a mail that may have been taken before this pass, through a server that gave other
   * bytes for it, as IMAP and Graph do. Such a mail is known by its Message-ID and the second in
   * which it came.
   */
  String keyOnAnotherPass(IncomingMail mail, Instant receivedAt, Instant passAt) {
    String key = keyOf(mail);
    if (key.equals(mail.messageId())
        || mail.messageId().isEmpty()
        || passAt.equals(Instant.EPOCH)) {
      return key;
    }
    if (labelled == null) {
      labelled =
          store
              .db()
              .read(
                  sql ->
                      store
                          .starts()
                          .withLabels(
                              sql,
                              mails.stream().map(each -> Causes.line(each.messageId())).toList()));
    }
    List<String> earlier =
        labelled.stream()
            .filter(
                run ->
                    run.origin().label().equals(Causes.line(mail.messageId()))
                        && run.createdAt().isBefore(passAt)
                        && run.origin().receivedAt().getEpochSecond()
                            == receivedAt.getEpochSecond())
            .map(run -> run.origin().key())
            .sorted()
            .toList();
    return earlier.isEmpty() || earlier.contains(key) ? key : earlier.get(0);
  }

  /** The digest of the mail that owns the key. If no run has the key yet, this mail owns it. */
  private String ownerOf(String key, IncomingMail mail) {
    List<String> digests = digestsOfRuns.getOrDefault(key, List.of());
    // A step may have started a run of another flow under the same key.
    return digests.isEmpty() || digests.contains(mail.digest()) ? mail.digest() : digests.get(0);
  }
}
