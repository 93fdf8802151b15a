package waybill.connect.mailbox;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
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
import org.eclipse.angus.mail.imap.protocol.IMAPProtocol;
import org.eclipse.angus.mail.imap.protocol.IMAPResponse;
import org.eclipse.angus.mail.imap.protocol.MailboxInfo;
import org.eclipse.angus.mail.imap.protocol.UIDSet;
import org.eclipse.angus.mail.util.MailLogger;
import org.jspecify.annotations.Nullable;
import waybill.base.Batches;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.MailAccount;
import waybill.connect.account.NetworkSettings;

/**
 * One connection to one folder, on Jakarta Mail's protocol layer. Its folder API would keep an
 * object for every message that it has seen, and cannot fetch in bulk without that.
 */
final class ImapConnection implements FolderConnection {
  private static final int SLICE = 1 << 20;

  /** The most UIDs in one command, which keeps it under the 8 KB that every server accepts. */
  private static final int MOST_UIDS = 500;

  private final IMAPProtocol protocol;
  private final Duration timeout;
  private long uidValidity;
  private long uidNext;
  private int messages;
  private volatile boolean news;
  private volatile boolean idling;

  ImapConnection(MailAccount account, NetworkSettings network)
      throws IOException, ProtocolException {
    timeout = account.timeout();
    protocol =
        new IMAPProtocol(
            "imap",
            account.host(),
            account.port(),
            account.properties(network),
            account.security().equals("tls"),
            new MailLogger(ImapConnection.class, "IMAP", false, null));
    protocol.addResponseHandler(this::count);
  }

  private void count(Response response) {
    if (response instanceof IMAPResponse imap && imap.keyEquals("EXISTS")) {
      messages = imap.getNumber();
      news = true;
    } else if (response instanceof IMAPResponse imap && imap.keyEquals("EXPUNGE")) {
      messages--;
    }
  }

  void open(WatchedFolder watch, boolean movesMail, AccessTokens tokens)
      throws IOException, ProtocolException {
    MailAccount account = watch.mailbox().account();
    if (account.security().equals("starttls")) {
      if (!protocol.hasCapability("STARTTLS")) {
        throw new ProtocolException("the server does not offer STARTTLS");
      }
      protocol.startTLS();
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
      if (ServerThrottling.askedBy(e).isPresent()) {
        throw e;
      }
      account.failed(tokens);
      throw new ProtocolException("the sign-in was refused: " + e.getResponse().getRest());
    }
    protocol.capability();
    if (protocol.hasCapability("ID")) {
      protocol.command("ID (\"name\" \"Waybill\")", null); // some servers require an ID
    }
    MailboxInfo folder =
        movesMail ? protocol.select(watch.folder()) : protocol.examine(watch.folder());
    messages = folder.total;
    uidValidity = folder.uidvalidity;
    uidNext = folder.uidnext > 0 ? folder.uidnext : LongStream.of(uidsAfter(0)).max().orElse(0) + 1;
  }

  @Override
  public long uidValidity() {
    return uidValidity;
  }

  @Override
  public long uidNext() {
    return uidNext;
  }

  @Override
  public long[] uidsAfter(long last) throws ProtocolException {
    protocol.noop(); // some servers show new mail only after a NOOP
    news = false;
    // An open-ended range always includes the last message.
    return search((last + 1) + ":*").filter(uid -> uid > last).sorted().toArray();
  }

  @Override
  public List<Long> existing(List<Long> uids) throws ProtocolException {
    Set<Long> found = new TreeSet<>();
    for (List<Long> some : Batches.of(uids, MOST_UIDS)) {
      search(set(some)).forEach(found::add);
    }
    return List.copyOf(found);
  }

  private LongStream search(String range) throws ProtocolException {
    LongStream.Builder uids = LongStream.builder();
    Response[] answer;
    try {
      answer = command("UID SEARCH UID " + range, null);
    } catch (CommandFailedException e) {
      if (messages != 0 || ServerThrottling.askedBy(e).isPresent()) {
        throw e;
      }
      return LongStream.empty(); // some servers refuse to search an empty folder
    }
    for (Response response : answer) {
      if (response instanceof IMAPResponse imap && imap.keyEquals("SEARCH")) {
        for (long uid = imap.readLong(); uid != -1; uid = imap.readLong()) {
          uids.add(uid);
        }
      }
    }
    return uids.build();
  }

  /**
   * Fetches the envelopes of the messages that the server gives. A message that comes without a
   * subject is fetched again with its whole header, to be sure. That second fetch leaves out
   * INTERNALDATE, because Jakarta Mail drops a response whose date it cannot read.
   */
  @Override
  public List<MailEnvelope> envelopes(List<Long> uids, Instant now) throws ProtocolException {
    Map<Long, FetchedMessage> fetched =
        fetch(uids, "FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[HEADER.FIELDS (SUBJECT DATE)]");
    Map<Long, MailEnvelope> envelopes = new TreeMap<>();
    for (long uid : uids) {
      Optional.ofNullable(fetched.get(uid))
          .flatMap(message -> MailEnvelope.of(uid, message, now))
          .filter(envelope -> !envelope.subject().isEmpty())
          .ifPresent(envelope -> envelopes.put(uid, envelope));
    }
    List<Long> unsure = uids.stream().filter(uid -> !envelopes.containsKey(uid)).toList();
    fetch(unsure, "FLAGS RFC822.SIZE BODY.PEEK[HEADER]")
        .forEach(
            (uid, again) ->
                MailEnvelope.of(uid, fetched.merge(uid, again, FetchedMessage::and), now)
                    .ifPresent(envelope -> envelopes.put(uid, envelope)));
    return List.copyOf(envelopes.values());
  }

  @Override
  public Map<Long, byte[]> bodies(List<Long> uids) throws ProtocolException {
    Map<Long, byte[]> bodies = new HashMap<>();
    fetch(uids, "BODY.PEEK[]")
        .forEach((uid, item) -> item.body().ifPresent(body -> bodies.put(uid, body)));
    bodies.values().removeIf(body -> body.length == 0);
    return bodies;
  }

  @Override
  public byte[] start(long uid, long estimate, int most) throws ProtocolException {
    byte[] body = new byte[(int) Math.min(most, estimate)];
    int length = 0;
    while (length < most) {
      int wanted = Math.min(SLICE, most - length);
      byte[] slice =
          Optional.ofNullable(
                  fetch(List.of(uid), "BODY.PEEK[]<" + length + "." + wanted + ">").get(uid))
              .flatMap(FetchedMessage::body)
              .orElseThrow(() -> new CommandFailedException("the server did not give the message"));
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

  private Map<Long, FetchedMessage> fetch(List<Long> uids, String items) throws ProtocolException {
    if (uids.isEmpty()) {
      return new HashMap<>();
    }
    Map<Long, FetchedMessage> found =
        FetchedMessage.byUid(command("UID FETCH " + set(uids) + " (UID " + items + ")", null));
    // A response without a body is only the server's notice that someone changed a flag.
    found.values().removeIf(message -> message.item(BODY.class).isEmpty());
    return found;
  }

  /**
   * Moves the messages, and needs the MOVE command for that. Copying and expunging would also
   * remove mail that a person has flagged as deleted.
   */
  @Override
  public void move(List<Long> uids, String folder) throws ProtocolException {
    if (!protocol.hasCapability("MOVE")) {
      throw new CommandFailedException("the server has no MOVE command");
    }
    if (protocol.list("", folder) == null) {
      protocol.create(folder);
    }
    command(
        "UID MOVE " + set(uids), new Argument().writeString(BASE64MailboxEncoder.encode(folder)));
  }

  /** Each wait is shorter than the timeout, so that a server which has gone silent is noticed. */
  @Override
  public boolean idle(Duration longest, ScheduledExecutorService timer) throws ProtocolException {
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

  @Override
  public synchronized void endIdle() {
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

  /** Drops the connection without a CLOSE command, which would expunge deleted mail. */
  @Override
  public void close() {
    protocol.disconnect();
  }
}
