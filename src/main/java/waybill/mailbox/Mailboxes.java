package waybill.mailbox;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.Causes;
import waybill.durable.Chores;
import waybill.settings.Secrets;
import waybill.store.Store;

/** The running mailbox routes. One that has gone stale is a problem for the operator. */
public final class Mailboxes {
  private static final String KIND = "mailbox";

  /**
   * How one route is doing.
   *
   * @param trouble why the last poll failed
   * @param unreadable why the server would not give a message, by UID
   */
  public record Status(
      String label,
      @Nullable Instant lastGoodPoll,
      boolean stale,
      @Nullable String trouble,
      Map<Long, String> unreadable) {}

  private final Supplier<Store> store;
  private final Secrets secrets;
  private final Map<String, MailboxConsumer> consumers = new ConcurrentSkipListMap<>();

  public Mailboxes(Supplier<Store> store, Secrets secrets, Chores chores) {
    this.store = store;
    this.secrets = secrets;
    chores.every(Duration.ofSeconds(1), "mailboxes", this::report);
  }

  public List<Status> statuses() {
    Instant now = store.get().now();
    return consumers.values().stream().map(consumer -> consumer.status(now)).toList();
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
    Store open = store.get();
    Map<String, String> before = open.db().read(sql -> open.problems().standing(sql, KIND));
    Map<String, String> causes = new HashMap<>();
    for (Status status : statuses()) {
      if (status.stale()) {
        causes.put(
            status.label(),
            "no mail is being taken, because no poll succeeds. "
                + requireNonNullElse(status.trouble(), "The IMAP server does not answer."));
      } else if (status.lastGoodPoll() == null && before.containsKey(status.label())) {
        causes.put(status.label(), before.get(status.label())); // a restart is no recovery
      }
      status
          .unreadable()
          .forEach(
              (uid, why) ->
                  causes.put(
                      status.label() + " UID " + uid,
                      Causes.line(secrets.hide("this message cannot be taken yet: " + why))));
    }
    if (!causes.equals(before)) {
      open.db().change(sql -> open.problems().replace(sql, KIND, causes));
    }
  }
}
