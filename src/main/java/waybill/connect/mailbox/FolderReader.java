package waybill.connect.mailbox;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.eclipse.angus.mail.iap.CommandFailedException;
import org.eclipse.angus.mail.iap.ConnectionException;
import org.eclipse.angus.mail.iap.ProtocolException;
import org.jboss.logging.Logger;
import waybill.base.Causes;
import waybill.base.Plural;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.queue.Store;

/**
 * Brings the cursor up to date, a page at a time: envelopes first, then the bodies that match. A
 * message that the server will not give is noted in the cursor and asked for again on later polls.
 */
final class FolderReader {
  private static final Logger LOG = Logger.getLogger(FolderReader.class);
  private static final int FIRST_PAGE = 20;
  private static final int PAGE = 150;
  static final int PAGE_BYTES = 2 << 20;
  private static final int OVERSIZE_SAMPLE = 256 << 10;
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final WatchedFolder watch;
  private final Dispatcher dispatcher;
  private final Store store;
  private final MailboxConsumer consumer;
  private final Map<Long, String> failures = new ConcurrentSkipListMap<>();
  private FolderCursor cursor;
  private long takenAtFirst;
  private long retriedAt = System.nanoTime() - RETRY_NANOS;

  /** UIDs up to this one are fetched one at a time, because a page of them has failed. */
  private long carefulThrough;

  FolderReader(WatchedFolder watch, Dispatcher dispatcher, Store store, MailboxConsumer consumer) {
    this.watch = watch;
    this.dispatcher = dispatcher;
    this.store = store;
    this.consumer = consumer;
    this.cursor = store.db().write(sql -> FolderCursor.open(sql, watch.cursorName(), store.now()));
  }

  /** The reason why each unreadable message could not be read, by UID. */
  Map<Long, String> failures() {
    return failures;
  }

  /** Begins a new pass if the host, the folder's UIDVALIDITY or {@code since} has changed. */
  void connected(FolderConnection folder) throws ProtocolException {
    String server = watch.mailbox().account().host() + " " + folder.uidValidity();
    String since = watch.since();
    cursor = store.db().write(sql -> FolderCursor.open(sql, watch.cursorName(), store.now()));
    if (!cursor.server().equals(server) || !cursor.since().equals(since)) {
      LOG.infof(
          "Reading %s from its start; mail that was taken before is not taken again",
          watch.label());
      FolderCursor restarted = cursor.restart(server, since, folder.uidNext(), store.now());
      store
          .db()
          .change(
              sql -> {
                consumer.lease().require(sql);
                restarted.save(sql);
              });
      cursor = restarted;
      failures.clear();
      carefulThrough = 0;
    }
  }

  /** Takes the new mail page by page, for as long as {@code goOn} returns true before each page. */
  void poll(FolderConnection folder, BooleanSupplier goOn) throws ProtocolException {
    long[] uids = folder.uidsAfter(cursor.lastUid());
    for (int at = 0; at < uids.length && goOn.getAsBoolean(); ) {
      int size = uids[at] <= carefulThrough ? 1 : Math.min(PAGE, FIRST_PAGE + at);
      List<Long> page = Arrays.stream(uids, at, Math.min(uids.length, at + size)).boxed().toList();
      at += take(folder, page);
    }
    if (uids.length == 0 && cursor.firstPass() && cursor.unreadable().isEmpty()) {
      FolderCursor over = cursor.afterFirstPass();
      intake().commit(over);
      moveTo(over);
    }
    if (!cursor.unreadable().isEmpty() && System.nanoTime() - retriedAt > RETRY_NANOS) {
      retriedAt = System.nanoTime();
      retry(folder);
    }
  }

  private void retry(FolderConnection folder) throws ProtocolException {
    Set<Long> left = new TreeSet<>(folder.existing(cursor.unreadable()));
    List<Long> vanished = cursor.unreadable().stream().filter(uid -> !left.contains(uid)).toList();
    if (!vanished.isEmpty()) {
      commit(folder, intake(), 0, vanished, Map.of());
    }
    for (long uid : left) {
      if (take(folder, List.of(uid)) == 0) {
        take(folder, List.of(uid)); // it is larger than its envelope said
      }
    }
  }

  /**
   * Takes as many mails from the start of the page as fit in memory, and returns how many UIDs it
   * has dealt with.
   */
  private int take(FolderConnection folder, List<Long> page) throws ProtocolException {
    try {
      return takeWhole(folder, page);
    } catch (FolderConnection.Resized larger) {
      return 0;
    } catch (CommandFailedException | ConnectionException e) {
      if (ServerThrottling.askedBy(e).isPresent()) {
        throw e;
      }
      long last = page.get(page.size() - 1);
      if (page.size() > 1) {
        carefulThrough = last;
      } else {
        commit(
            folder,
            intake(),
            last,
            page,
            Map.of(last, Causes.describe(e).replaceFirst("^A\\d+ ", "")));
      }
      if (e instanceof ConnectionException) {
        throw e;
      }
      return page.size() > 1 ? 0 : 1;
    }
  }

  private int takeWhole(FolderConnection folder, List<Long> page) throws ProtocolException {
    List<MailEnvelope> envelopes = folder.envelopes(page, store.now());
    Set<Long> missing = new TreeSet<>(page);
    List<MailEnvelope> matching = new ArrayList<>();
    long through = page.get(page.size() - 1);
    long bytes = 0;
    for (MailEnvelope envelope : envelopes) {
      if (!envelope.deleted() && watch.mayMatch(envelope.subject())) {
        bytes += envelope.size();
        if (bytes > PAGE_BYTES && !matching.isEmpty()) {
          through = envelope.uid() - 1;
          break;
        }
        matching.add(envelope);
      } else {
        missing.remove(envelope.uid());
      }
    }
    long last = through;
    List<Long> passed = page.stream().filter(uid -> uid <= last).toList();
    if (matching.size() == 1 && matching.get(0).size() > PAGE_BYTES) {
      dispatcher.withLargeBody(() -> store(folder, matching, missing, passed));
    } else {
      store(folder, matching, missing, passed);
    }
    return passed.size();
  }

  private void store(
      FolderConnection folder, List<MailEnvelope> matching, Set<Long> missing, List<Long> passed)
      throws ProtocolException {
    MailIntake intake = intake();
    Map<Long, byte[]> bodies =
        folder.bodies(
            matching.stream()
                .filter(mail -> mail.size() <= PAGE_BYTES)
                .map(MailEnvelope::uid)
                .toList());
    List<MailIntake.Offer> offers = new ArrayList<>();
    for (MailEnvelope mail : matching) {
      boolean oversize = mail.size() > MailIntake.LARGEST_MAIL;
      byte[] raw =
          mail.size() <= PAGE_BYTES
              ? bodies.get(mail.uid())
              : folder.start(
                  mail.uid(),
                  mail.size(),
                  oversize ? OVERSIZE_SAMPLE : MailIntake.LARGEST_MAIL + 1);
      if (raw != null) {
        offers.add(
            new MailIntake.Offer(mail, raw, oversize || raw.length > MailIntake.LARGEST_MAIL));
        missing.remove(mail.uid());
      }
    }
    intake.offer(offers);
    Map<Long, String> failed = new HashMap<>();
    for (long uid : folder.existing(passed.stream().filter(missing::contains).toList())) {
      failed.put(uid, folder.whyNotGiven(uid));
    }
    commit(folder, intake, passed.get(passed.size() - 1), passed, failed);
  }

  private void moveTo(FolderCursor next) {
    if (cursor.firstPass() && !next.firstPass()) {
      LOG.infof(
          "This database has read %s for the first time, and has taken %s from it.",
          watch.label(), Plural.of(takenAtFirst, "waiting mail"));
    }
    cursor = next;
  }

  private MailIntake intake() {
    return new MailIntake(watch, cursor, store, consumer);
  }

  private void commit(
      FolderConnection folder,
      MailIntake intake,
      long through,
      List<Long> passed,
      Map<Long, String> failed)
      throws ProtocolException {
    Set<Long> unreadable = new TreeSet<>(cursor.unreadable());
    passed.forEach(unreadable::remove);
    unreadable.addAll(failed.keySet());
    FolderCursor advanced = cursor.advance(through, List.copyOf(unreadable));
    Map<String, List<Long>> moves = intake.commit(advanced);
    takenAtFirst += cursor.firstPass() ? intake.taken() : 0;
    moveTo(advanced);
    failures.keySet().retainAll(unreadable);
    failures.putAll(failed);
    for (Map.Entry<String, List<Long>> move : moves.entrySet()) {
      try {
        folder.move(move.getValue(), move.getKey());
      } catch (CommandFailedException e) {
        LOG.warnf(
            "Taken mail stays in %s, because moving it failed: %s", watch.label(), e.getMessage());
      }
    }
  }
}
