package waybill.connect.mailbox;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.eclipse.angus.mail.iap.ProtocolException;
import org.jspecify.annotations.Nullable;
import waybill.base.BackgroundTasks;
import waybill.base.Causes;
import waybill.base.ClockWatch;
import waybill.base.Digest;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Secrets;
import waybill.durable.queue.Store;

/** The running mailbox routes. It raises a problem for the operator when one goes stale. */
public final class MailboxMonitor {
  private static final String KIND = "mailbox ";

  /**
   * How one route is doing.
   *
   * @param ours this node reads the folder, or did last
   * @param trouble why the last poll failed
   * @param unreadable why the server would not give a message, by UID
   */
  public record Status(
      String label,
      boolean ours,
      @Nullable Instant lastGoodPoll,
      boolean stale,
      @Nullable String trouble,
      Map<Long, String> unreadable) {
    /** The account and the folder, such as {@code imap/INBOX}. */
    public String name() {
      return label.substring(KIND.length());
    }
  }

  private final Store store;
  private final Secrets secrets;
  private final Map<String, MailboxConsumer> consumers = new ConcurrentSkipListMap<>();

  public MailboxMonitor(Store store, Secrets secrets, BackgroundTasks tasks) {
    this.store = store;
    this.secrets = secrets;
    tasks.every(Duration.ofSeconds(1), "mailboxes", this::report);
  }

  public List<Status> statuses() {
    Instant now = store.now();
    return consumers.values().stream().map(consumer -> consumer.status(now)).toList();
  }

  /** Unlike {@link #statuses}, this does not need the database. */
  public boolean anyStale() {
    return consumers.values().stream().anyMatch(consumer -> consumer.isStale(store.now()));
  }

  public void follow(ClockWatch.SetBack change) {
    consumers.values().forEach(consumer -> consumer.follow(change));
  }

  /**
   * For the "try" command: passes a mail to each route whose subject it may match. Returns false if
   * there is no such route.
   */
  public boolean rehearse(byte[] raw) {
    MailEnvelope envelope =
        new MailEnvelope(1, raw.length, store.now(), false, false, MailEnvelope.subject(raw));
    List<MailboxConsumer> takers =
        consumers.values().stream()
            .filter(each -> each.watch().mayMatch(envelope.subject()))
            .toList();
    for (MailboxConsumer consumer : takers) {
      FolderCursor cursor =
          store
              .db()
              .write(sql -> FolderCursor.open(sql, consumer.watch().cursorName(), store.now()));
      MailIntake intake = new MailIntake(consumer.watch(), cursor, store, consumer);
      try {
        intake.offer(
            List.of(new MailIntake.Offer(envelope, raw, raw.length > MailIntake.LARGEST_MAIL)));
      } catch (ProtocolException e) {
        throw new Misconfigured("The mail is not taken, because " + e.getMessage());
      }
      intake.commit(cursor);
    }
    return !takers.isEmpty();
  }

  void add(MailboxConsumer consumer) {
    if (consumers.putIfAbsent(consumer.watch().cursorName(), consumer) != null) {
      throw new IllegalStateException(
          "Two routes read the same subject from " + consumer.watch().label());
    }
  }

  void remove(MailboxConsumer consumer) {
    consumers.remove(consumer.watch().cursorName(), consumer);
  }

  private void report() {
    Set<String> kinds = new HashSet<>();
    for (MailboxConsumer consumer : consumers.values()) {
      String kind = KIND + Digest.of(consumer.watch().cursorName());
      kinds.add(kind);
      consumer.renewLease();
      Status status = consumer.status(store.now());
      if (status.ours()) {
        report(kind, status);
      }
    }
    for (String gone : store.db().read(sql -> store.problems().kinds(sql))) {
      if (gone.startsWith(KIND) && !kinds.contains(gone)) {
        store.db().change(sql -> store.problems().replace(sql, gone, Map.of()));
      }
    }
  }

  private void report(String kind, Status status) {
    Map<String, String> before = store.db().read(sql -> store.problems().standing(sql, kind));
    Map<String, String> causes = new HashMap<>();
    if (status.stale()) {
      causes.put(
          status.label(),
          "no mail is being taken, because no poll succeeds. "
              + requireNonNullElse(status.trouble(), "The mail server does not answer."));
    } else if ((status.lastGoodPoll() == null || status.trouble() != null)
        && before.containsKey(status.label())) {
      causes.put(status.label(), before.get(status.label())); // a restart is no recovery
    }
    status
        .unreadable()
        .forEach(
            (uid, why) ->
                causes.put(
                    status.label() + " UID " + uid,
                    Causes.line("this message cannot be taken yet: " + why, secrets)));
    if (!causes.equals(before)) {
      store.db().change(sql -> store.problems().replace(sql, kind, causes));
    }
  }
}
