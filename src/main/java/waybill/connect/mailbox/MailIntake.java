package waybill.connect.mailbox;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.eclipse.angus.mail.iap.CommandFailedException;
import org.eclipse.angus.mail.iap.ProtocolException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.data.text.MailThread;
import waybill.data.text.MimeParser;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.TriggerHandOffs;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/** Passes one page of mails through the route, and commits their runs together with the cursor. */
final class MailIntake {
  static final int LARGEST_MAIL = 25 << 20;

  private static final Logger LOG = Logger.getLogger(MailIntake.class);

  private final WatchedFolder watch;
  private final FolderCursor cursor;
  private final Store store;
  private final MailboxConsumer consumer;

  private final boolean anyLeftOut;
  private final List<TriggerHandOffs> arrivals = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();
  private final List<MailEnvelope> taken = new ArrayList<>();

  MailIntake(WatchedFolder watch, FolderCursor cursor, Store store, MailboxConsumer consumer) {
    this.watch = watch;
    this.cursor = cursor;
    this.store = store;
    this.consumer = consumer;

    this.anyLeftOut = store.db().read(cursor::anyLeftOut);
  }

  /**
   * A mail as the server gave it.
   *
   * @param raw only the mail's start if it is oversize
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Offer(MailEnvelope envelope, byte[] raw, boolean oversize) {}

  /**
   * Passes each mail to the route, unless it is automatic or from before the first start.
   *
   * @throws ProtocolException if the route failed on one
   */
  void offer(List<Offer> offers) throws ProtocolException {
    List<IncomingMail> mails =
        offers.stream().map(offer -> IncomingMail.read(offer.raw())).toList();
    MailKeys keys = new MailKeys(store, mails);
    for (int i = 0; i < mails.size(); i++) {
      offer(offers.get(i), mails.get(i), keys);
    }
  }

  private void offer(Offer offer, IncomingMail mail, MailKeys keys) throws ProtocolException {
    MailEnvelope envelope = offer.envelope();
    byte[] raw = offer.raw();
    boolean oversize = offer.oversize();
    if (mail.automatic()) {
      LOG.infof("Ignoring the automatic mail %s", Causes.line(mail.messageId()));
      return;
    }
    if (isHistory(envelope, mail)) {
      leftOut.add(mail.fingerprint());
      return;
    }
    String key =
        envelope.uid() < cursor.backlogBelow()
            ? keys.keyOnAnotherPass(mail, envelope.receivedAt(), cursor.passAt())
            : keys.keyOf(mail);
    RunOrigin origin =
        new RunOrigin(
            key,
            mail.messageId().isEmpty() ? key : Causes.line(mail.messageId()),
            mail.digest(),
            envelope.receivedAt(),
            null,
            mail.sender(),
            Causes.line(envelope.subject()));
    TriggerHandOffs arrival =
        new TriggerHandOffs(origin, keys.isUnused(key), whyHeld(envelope, mail, oversize));
    byte[] body = oversize ? Arrays.copyOf(raw, MimeParser.bodyStart(raw)) : raw;
    Exchange exchange = consumer.getEndpoint().createExchange();
    ExchangePayloads.restore(
        exchange, new Payload(Payload.Form.BYTES, MimeParser.TYPE, body, "{}"), origin);
    exchange.setVariable("messageId", key);
    exchange.setVariable("replyTo", mail.replyTo());
    exchange.setVariable(
        MailThread.VARIABLE,
        (isTrusted(mail)
                ? mail.thread()
                : mail.thread().unanswered("its sender is not allowed, or may be forged"))
            .toJson());
    arrival.attachTo(exchange);
    route(exchange);
    arrivals.add(arrival);
    if (!oversize) {
      taken.add(envelope);
    }
  }

  private boolean isTrusted(IncomingMail mail) {
    return watch.mailbox().allows(mail.sender()) && mail.failedCheck() == null;
  }

  private @Nullable String whyHeld(MailEnvelope envelope, IncomingMail mail, boolean oversize) {
    MailboxSettings mailbox = watch.mailbox();
    if (oversize) {
      return "the mail is larger than 25 MB, the limit. It stays in the mailbox; send a smaller one.";
    }
    if (!mailbox.allows(mail.sender())) {
      return "the sender %s is not in waybill.%s.allowed-senders"
          .formatted(mail.sender(), mailbox.name());
    }
    if (mail.failedCheck() != null && !mailbox.allowedSenders().isEmpty()) {
      return ("dmarc=fail".equals(mail.failedCheck())
              ? "the mail fails DMARC"
              : "your provider has marked the mail " + mail.failedCheck())
          + ", so its sender "
          + mail.sender()
          + " may be forged";
    }
    return watch.matches(envelope.subject())
        ? null
        : "its subject cannot be decoded. Retry it if it is meant for this route.";
  }

  private void route(Exchange exchange) throws ProtocolException {
    try {
      consumer.getProcessor().process(exchange);
    } catch (Exception e) {
      exchange.setException(e);
    }
    if (exchange.getException() != null) {
      throw new CommandFailedException(
          "its route failed: " + Causes.describe(exchange.getException()));
    }
  }

  /** Whether a person had dealt with the mail before the first start. */
  private boolean isHistory(MailEnvelope envelope, IncomingMail mail) {
    Instant since = watch.mailbox().since();
    // Graph may list an old mail late, or once more.
    boolean anyTime = watch.mailbox().account().graph() != null;
    if ((envelope.uid() >= cursor.backlogBelow() && !anyTime)
        || (since != null && !envelope.receivedAt().isBefore(since))) {
      return false;
    }
    return ((cursor.firstPass() || anyTime)
            && envelope.seen()
            && envelope.receivedAt().isBefore(cursor.startedAt()))
        || (anyLeftOut && store.db().read(sql -> cursor.leftOut(sql, mail.fingerprint())));
  }

  int taken() {
    return taken.size();
  }

  /** Commits the mails with the cursor, and gives the UIDs to move now, by their new folder. */
  Map<String, List<Long>> commit(FolderCursor advanced) {
    List<NewRun> starts =
        consumer
            .runEvents()
            .with(arrivals.stream().flatMap(arrival -> arrival.close().stream()).toList());
    return store
        .db()
        .write(
            sql -> {
              consumer.lease().require(sql);
              store.starts().startAll(sql, starts);
              leftOut.forEach(fingerprint -> advanced.leaveOut(sql, fingerprint));
              advanced.save(sql);
              return consumer.folder().toMove(sql, advanced, taken);
            });
  }
}
