package waybill.connect.mailbox;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.camel.Endpoint;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.eclipse.angus.mail.iap.ProtocolException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Backoff;
import waybill.base.Causes;
import waybill.base.ClockWatch;
import waybill.durable.db.DatabaseException;
import waybill.durable.dispatch.RunEvents;

/** Keeps one folder's connection alive, and reads whenever the server or the poll timer says so. */
final class MailboxConsumer extends DefaultConsumer {
  private static final Logger LOG = Logger.getLogger(MailboxConsumer.class);

  private final WatchedFolder watch;

  /** Those of all mailbox routes, running or not. The list is complete before any mail is read. */
  private final List<WatchedFolder> watches;

  private final MailboxComponent.Parts parts;
  private final MailboxMonitor mailboxes;
  private final MailboxLease lease;
  private volatile CountDownLatch stopped = new CountDownLatch(0);
  private volatile @Nullable FolderConnection connection;
  private volatile @Nullable FolderReader reader;
  private volatile Instant lastGoodPoll = Instant.EPOCH;
  private volatile @Nullable String trouble;
  private volatile Instant startedAt = Instant.EPOCH;
  private volatile long aliveAt = System.nanoTime();
  private @Nullable Thread thread;

  MailboxConsumer(
      Endpoint endpoint,
      Processor route,
      WatchedFolder watch,
      List<WatchedFolder> watches,
      MailboxComponent.Parts parts,
      MailboxMonitor mailboxes) {
    super(endpoint, route);
    this.watch = watch;
    this.watches = watches;
    this.parts = parts;
    this.mailboxes = mailboxes;
    this.lease = new MailboxLease(parts.store(), watch.cursorName());
  }

  RunEvents runEvents() {
    return new RunEvents(parts.dispatcher());
  }

  SharedFolder folder() {
    return SharedFolder.of(watch, watches);
  }

  MailboxLease lease() {
    return lease;
  }

  void renewLease() {
    lease.renew(lastGoodPoll);
  }

  /**
   * Pulls the remembered times back after the clock was set back. A poll that seemed to lie in the
   * future would delay the alert about a stale mailbox.
   */
  void follow(ClockWatch.SetBack change) {
    startedAt = Collections.min(List.of(startedAt, change.to()));
    lastGoodPoll = Collections.min(List.of(lastGoodPoll, change.to()));
    lease.follow(change);
  }

  WatchedFolder watch() {
    return watch;
  }

  MailboxMonitor.Status status(Instant now) {
    return status(now, lease.read());
  }

  /** Goes by the lease as it was last read, so that it answers while the database does not. */
  boolean isStale(Instant now) {
    return status(now, lease.lastRead()).stale();
  }

  private MailboxMonitor.Status status(Instant now, MailboxLease.Reading shared) {
    FolderReader current = reader;
    Instant polled = Collections.max(List.of(lastGoodPoll, shared.polledAt()));
    Instant since = Collections.max(List.of(polled, startedAt));
    boolean clockJumped =
        trouble == null && System.nanoTime() - aliveAt < watch.mailbox().staleAfter().toNanos();
    return new MailboxMonitor.Status(
        watch.label(),
        shared.ours(),
        polled.equals(Instant.EPOCH) ? null : polled,
        now.isAfter(since.plus(watch.mailbox().staleAfter())) && !clockJumped,
        trouble,
        current == null ? Map.of() : Map.copyOf(current.failures()));
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    startedAt = parts.store().now();
    mailboxes.add(this);
    if (!parts.connects()) {
      return;
    }
    CountDownLatch stop = new CountDownLatch(1);
    stopped = stop;
    thread = new Thread(() -> serve(stop), "waybill-" + watch.mailbox().name());
    thread.setDaemon(true);
    thread.start();
  }

  /** Stops reading. A page that is not committed by then is read again at the next start. */
  @Override
  protected void doStop() throws Exception {
    stopped.countDown();
    mailboxes.remove(this);
    Optional.ofNullable(connection).ifPresent(FolderConnection::endIdle);
    if (thread != null) {
      thread.join(2000);
    }
    super.doStop();
  }

  private void serve(CountDownLatch stop) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            new CamelThreadFactory("#name#", "waybill-idle", true));
    try {
      while (!parts.dispatcher().isRunning() && stop.getCount() > 0) {
        pause(stop, Duration.ofMillis(10)); // the rest of the route is not ready yet
      }
      for (int failures = 0; stop.getCount() > 0; failures++) {
        Instant before = lastGoodPoll;
        boolean tried = session(stop, timer);
        lease.pass(lastGoodPoll);
        failures = tried && lastGoodPoll.equals(before) ? failures : 0;
        pause(stop, new Backoff(Duration.ofSeconds(1), watch.mailbox().poll()).after(failures + 1));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      timer.shutdownNow();
    }
  }

  /**
   * Reads until the connection fails, as it does when its access token expires. Returns false if
   * another node has the lease.
   */
  private boolean session(CountDownLatch stop, ScheduledExecutorService timer)
      throws InterruptedException {
    try {
      FolderReader folder = reader;
      if (folder == null) {
        folder = new FolderReader(watch, parts.dispatcher(), parts.store(), this);
        reader = folder;
      }
      if (!lease.take(lastGoodPoll)) {
        trouble = null;
        return false;
      }
      try (FolderConnection open = FolderConnection.open(watch, folder().movesMail(), parts)) {
        connection = open;
        folder.connected(open);
        while (stop.getCount() > 0 && lease.isHeld()) {
          long start = System.nanoTime();
          folder.poll(open, () -> noteProgress(start) && stop.getCount() > 0);
          notePoll();
          if (stop.getCount() > 0 && !open.idle(pollInterval(), timer)) {
            pause(stop, pollInterval());
          }
        }
      }
    } catch (IOException | ProtocolException | RuntimeException | OutOfMemoryError e) {
      String what =
          e instanceof DatabaseException
              ? e.getMessage()
              : watch.mailbox().account() + ": " + watch.mailbox().account().explain(e);
      String cause = Causes.line(String.valueOf(what), parts.secrets());
      if (!cause.equals(trouble) && stop.getCount() > 0) {
        LOG.warnf("Cannot read %s, and will keep trying. %s", watch.label(), cause);
      }
      trouble = cause;
      pause(stop, ServerThrottling.askedBy(e).orElse(Duration.ZERO));
    }
    return true;
  }

  /** The time between polls, kept short enough that a quiet mailbox never counts as stale. */
  private Duration pollInterval() {
    return Collections.min(
        List.of(watch.mailbox().poll(), watch.mailbox().staleAfter().dividedBy(2)));
  }

  /** Counts progress in a long poll as a good poll, so that a big backlog does not look stale. */
  private boolean noteProgress(long pollStart) {
    if (System.nanoTime() - pollStart > TimeUnit.SECONDS.toNanos(1)) {
      notePoll();
    }
    return true;
  }

  private void notePoll() {
    if (trouble != null || lastGoodPoll.equals(Instant.EPOCH)) {
      LOG.infof("Reading %s", watch.label());
    }
    trouble = null;
    lastGoodPoll = parts.store().now();
    aliveAt = System.nanoTime();
  }

  private static void pause(CountDownLatch stop, Duration time) throws InterruptedException {
    var unused = stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
  }
}
