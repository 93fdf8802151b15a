package waybill.mailbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.mail.Flags;
import jakarta.mail.MessagingException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.eclipse.angus.mail.iap.Argument;
import org.eclipse.angus.mail.iap.CommandFailedException;
import org.eclipse.angus.mail.iap.ProtocolException;
import org.eclipse.angus.mail.iap.Response;
import org.eclipse.angus.mail.imap.protocol.BASE64MailboxEncoder;
import org.eclipse.angus.mail.imap.protocol.BODY;
import org.eclipse.angus.mail.imap.protocol.FLAGS;
import org.eclipse.angus.mail.imap.protocol.FetchResponse;
import org.eclipse.angus.mail.imap.protocol.IMAPProtocol;
import org.eclipse.angus.mail.imap.protocol.IMAPResponse;
import org.eclipse.angus.mail.imap.protocol.INTERNALDATE;
import org.eclipse.angus.mail.imap.protocol.MailboxInfo;
import org.eclipse.angus.mail.imap.protocol.RFC822SIZE;
import org.eclipse.angus.mail.imap.protocol.UID;
import org.eclipse.angus.mail.imap.protocol.UIDSet;
import org.eclipse.angus.mail.util.MailLogger;
import org.jspecify.annotations.Nullable;
import waybill.account.AccessTokens;
import waybill.account.MailAccount;
import waybill.content.Mime;

/**
 * One connection to one folder, on Jakarta Mail's protocol layer. Its folder API would keep an
 * object for every message that it has seen, and cannot fetch in bulk without that.
 */
final class Imap implements AutoCloseable {
  private static final int SLICE = 1 << 20;

  /** What is known of a message before its body is fetched. */
  record Envelope(long uid, long size, Instant receivedAt, boolean seen, String subject) {}

  private final IMAPProtocol protocol;
  private final Duration timeout;
  private long uidValidity;
  private long uidNext;
  private volatile boolean news;
  private volatile boolean idling;

  Imap(MailAccount account) throws IOException, ProtocolException {
    timeout = account.timeout();
    protocol =
        new IMAPProtocol(
            "imap",
            account.host(),
            account.port(),
            account.properties(),
            account.security().equals("tls"),
            new MailLogger(Imap.class, "IMAP", false, null));
    protocol.addResponseHandler(
        response -> news |= response instanceof IMAPResponse imap && imap.keyEquals("EXISTS"));
  }

  void open(Watch watch, AccessTokens tokens) throws IOException, ProtocolException {
    MailAccount account = watch.mailbox().account();
    if (account.security().equals("starttls")) {
      protocol.startTLS(); // fails if the server has none
      protocol.capability();
    }
    String secret = account.secret(tokens);
    try {
      if (account.oauth() != null) {
        protocol.authoauth2(account.username(), secret);
      } else if (protocol.hasCapability("AUTH=PLAIN")) {
        protocol.authplain(null, account.username(), secret);
      } else {
        protocol.login(account.username(), secret);
      }
    } catch (CommandFailedException e) {
      account.failed(tokens);
      throw new ProtocolException("the sign-in was refused: " + e.getResponse().getRest());
    }
    protocol.capability();
    MailboxInfo folder =
        watch.mailbox().moveTo() == null
            ? protocol.examine(watch.folder())
            : protocol.select(watch.folder());
    uidValidity = folder.uidvalidity;
    uidNext = folder.uidnext > 0 ? folder.uidnext : LongStream.of(uidsAfter(0)).max().orElse(0) + 1;
  }

  long uidValidity() {
    return uidValidity;
  }

  /** As it was when the folder was opened. */
  long uidNext() {
    return uidNext;
  }

  long[] uidsAfter(long last) throws ProtocolException {
    news = false;
    protocol.noop(); // some servers show new mail only after one
    news = false;
    // An open-ended range always includes the last message.
    return search((last + 1) + ":*").filter(uid -> uid > last).sorted().toArray();
  }

  /** Those of the UIDs that are still in the folder. */
  List<Long> existing(List<Long> uids) throws ProtocolException {
    return uids.isEmpty() ? uids : search(set(uids)).sorted().boxed().toList();
  }

  private LongStream search(String range) throws ProtocolException {
    LongStream.Builder uids = LongStream.builder();
    for (Response response : command("UID SEARCH UID " + range, null)) {
      if (response instanceof IMAPResponse imap && imap.keyEquals("SEARCH")) {
        for (long uid = imap.readLong(); uid != -1; uid = imap.readLong()) {
          uids.add(uid);
        }
      }
    }
    return uids.build();
  }

  /** The envelopes of those messages that the server gives. */
  List<Envelope> envelopes(List<Long> uids) throws ProtocolException {
    List<Envelope> envelopes = new ArrayList<>();
    fetch(uids, "FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER.FIELDS (SUBJECT)]")
        .forEach(
            (uid, item) -> {
              RFC822SIZE size = item.getItem(RFC822SIZE.class);
              INTERNALDATE date = item.getItem(INTERNALDATE.class);
              FLAGS flags = item.getItem(FLAGS.class);
              if (size != null && date != null && date.getDate() != null && flags != null) {
                envelopes.add(
                    new Envelope(
                        uid,
                        size.size,
                        date.getDate().toInstant(),
                        flags.contains(Flags.Flag.SEEN),
                        subject(bytes(item))));
              }
            });
    return envelopes;
  }

  static String subject(byte[] header) {
    try {
      return Mime.header(Mime.parse(header), "Subject");
    } catch (MessagingException | RuntimeException e) {
      return new String(header, UTF_8);
    }
  }

  /** The whole of each message that the server gives. */
  Map<Long, byte[]> bodies(List<Long> uids) throws ProtocolException {
    Map<Long, byte[]> bodies = new HashMap<>();
    fetch(uids, "BODY.PEEK[]").forEach((uid, item) -> bodies.put(uid, bytes(item)));
    bodies.values().removeIf(body -> body.length == 0);
    return bodies;
  }

  /** The start of one message, in slices. Servers may only estimate its size. */
  byte[] start(long uid, long estimate, int most) throws ProtocolException {
    byte[] body = new byte[(int) Math.min(most, estimate)];
    int length = 0;
    while (length < most) {
      int wanted = Math.min(SLICE, most - length);
      FetchResponse item =
          fetch(List.of(uid), "BODY.PEEK[]<" + length + "." + wanted + ">").get(uid);
      if (item == null) {
        throw new CommandFailedException("the server did not give the message");
      }
      byte[] slice = bytes(item);
      if (length + slice.length > body.length) {
        body = Arrays.copyOf(body, length + slice.length);
      }
      System.arraycopy(slice, 0, body, length, slice.length);
      length += slice.length;
      if (slice.length < wanted) {
        break;
      }
    }
    return length == body.length ? body : Arrays.copyOf(body, length);
  }

  private Map<Long, FetchResponse> fetch(List<Long> uids, String items) throws ProtocolException {
    Map<Long, FetchResponse> found = new TreeMap<>();
    if (!uids.isEmpty()) {
      for (Response response : command("UID FETCH " + set(uids) + " (UID " + items + ")", null)) {
        // Without a body it is the server's notice that someone changed a flag.
        if (response instanceof FetchResponse item
            && item.getItem(UID.class) != null
            && item.getItem(BODY.class) != null
            && item.getItem(BODY.class).getByteArray() != null) {
          found.put(item.getItem(UID.class).uid, item);
        }
      }
    }
    return found;
  }

  private static byte[] bytes(FetchResponse item) {
    return item.getItem(BODY.class).getByteArray().getNewBytes();
  }

  /** Only with MOVE: copying and expunging would also remove what a person flagged as deleted. */
  void move(List<Long> uids, String folder) throws ProtocolException {
    if (!protocol.hasCapability("MOVE")) {
      throw new CommandFailedException("the server has no MOVE command");
    }
    if (protocol.list("", folder) == null) {
      protocol.create(folder);
    }
    command(
        "UID MOVE " + set(uids), new Argument().writeString(BASE64MailboxEncoder.encode(folder)));
  }

  /**
   * Waits until the server announces mail, or for that long. False if it has no IDLE. Each wait is
   * shorter than the timeout, so a server that has gone silent is found out.
   */
  boolean idle(Duration longest, ScheduledExecutorService timer) throws ProtocolException {
    if (!protocol.hasCapability("IDLE")) {
      return news;
    }
    if (news) {
      return true;
    }
    protocol.idleStart();
    idling = true;
    Future<?> alarm =
        timer.schedule(
            this::endIdle,
            Math.min(longest.toMillis(), timeout.toMillis() * 2 / 3),
            TimeUnit.MILLISECONDS);
    try {
      do {
        if (news) {
          endIdle();
        }
      } while (protocol.processIdleResponse(protocol.readIdleResponse()));
    } finally {
      alarm.cancel(false);
      idling = false;
    }
    return true;
  }

  synchronized void endIdle() {
    if (idling) {
      idling = false;
      protocol.idleAbort();
    }
  }

  private Response[] command(String command, @Nullable Argument argument) throws ProtocolException {
    Response[] responses = protocol.command(command, argument);
    protocol.notifyResponseHandlers(responses);
    protocol.handleResult(responses[responses.length - 1]);
    return responses;
  }

  private static String set(List<Long> uids) {
    return UIDSet.toString(
        UIDSet.createUIDSets(uids.stream().mapToLong(Long::longValue).sorted().toArray()));
  }

  /** Drops the connection. CLOSE would expunge. */
  @Override
  public void close() {
    protocol.disconnect();
  }
}
