package waybill.connect.mailbox;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.eclipse.angus.mail.iap.CommandFailedException;
import org.eclipse.angus.mail.iap.ConnectionException;
import org.eclipse.angus.mail.iap.ProtocolException;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.UrlText;
import waybill.connect.account.MailAccount;
import waybill.connect.graph.GraphClient;
import waybill.connect.graph.GraphRefusal;
import waybill.durable.queue.Store;

/**
 * A folder that Microsoft Graph serves: its changes are listed by delta, and its mails are fetched
 * as MIME.
 */
final class GraphConnection implements FolderConnection {
  static final List<String> FIELDS =
      List.of("subject", "receivedDateTime", "isRead", "isDraft", "internetMessageId");

  /**
   * Graph lists no sizes. A mail counts as a twentieth of a page until it turns out to be larger
   * than this.
   */
  private static final int SMALL = 1 << 20;

  /**
   * A mail that was listed this long ago and is not found has been deleted, even if no change has
   * said so.
   */
  private static final Duration SURELY_GONE = Duration.ofHours(1);

  private static final Duration TIDY_EVERY = Duration.ofHours(1);

  private final GraphClient graph;
  private final Store store;
  private final String folderId;
  private final GraphListing listing;
  private final Set<Long> large = new HashSet<>();
  private final Set<Long> gone = new HashSet<>();
  private final Map<Long, byte[]> fetched = new HashMap<>();
  private final Map<Long, String> failures = new HashMap<>();
  private Instant tidiedAt = Instant.EPOCH;

  GraphConnection(WatchedFolder watch, GraphClient graph, Store store) throws IOException {
    this.graph = graph;
    this.store = store;
    MailAccount account = watch.mailbox().account();
    folderId = new GraphFolders(graph).idOf(watch.folder(), false);
    listing =
        new GraphListing(
            Digest.of(
                account.host(),
                String.valueOf(account.username()).toLowerCase(Locale.ROOT),
                folderId));
  }

  @Override
  public long uidValidity() {
    return Digest.number(listing.folder());
  }

  @Override
  public long uidNext() throws ProtocolException {
    return LongStream.of(uidsAfter(0)).max().orElse(0) + 1;
  }

  @Override
  public long[] uidsAfter(long last) throws ProtocolException {
    try {
      list();
    } catch (IOException e) {
      throw ofAccount(e);
    }
    gone.clear();
    if (Duration.between(tidiedAt, store.now()).abs().compareTo(TIDY_EVERY) > 0) {
      tidiedAt = store.now();
      listing.tidy(store.db(), tidiedAt);
    }
    return store.db().read(sql -> listing.uidsAfter(sql, last)).stream()
        .mapToLong(Long::longValue)
        .toArray();
  }

  /** Stores all changes so far. It has no filter, with which Graph would give only 5,000 mails. */
  private void list() throws IOException {
    boolean begunAnew = false;
    for (boolean more = true; more; ) {
      String link = store.db().read(listing::link);
      JsonNode page;
      try {
        page = graph.get(link.isEmpty() ? firstLink() : link);
      } catch (GraphRefusal e) {
        // A link that has expired gets 410, or another 4xx.
        if (link.isEmpty() || begunAnew || e.isOfMailbox() || e.status() / 100 != 4) {
          throw e;
        }
        begunAnew = true;
        page = graph.get(firstLink());
      }
      more = page.has("@odata.nextLink");
      String next = page.path(more ? "@odata.nextLink" : "@odata.deltaLink").asText();
      JsonNode changes = page.path("value");
      if (next.isEmpty()) {
        throw new IOException("its list of changes has no link to go on with");
      } else if (!changes.isEmpty() || !next.equals(link)) {
        store.db().change(sql -> listing.add(sql, link, changes, next, store.now()));
      }
    }
  }

  private String firstLink() {
    return "/mailFolders/"
        + UrlText.encode(folderId)
        + "/messages/delta?$select="
        + String.join(",", FIELDS);
  }

  private List<GraphListing.Mail> mails(List<Long> uids) {
    return uids.isEmpty() ? List.of() : store.db().read(sql -> listing.mails(sql, uids));
  }

  @Override
  public List<Long> existing(List<Long> uids) {
    return mails(uids).stream()
        .map(GraphListing.Mail::uid)
        .filter(uid -> !gone.contains(uid))
        .toList();
  }

  @Override
  public List<MailEnvelope> envelopes(List<Long> uids, Instant now) throws ProtocolException {
    List<MailEnvelope> envelopes = new ArrayList<>();
    for (GraphListing.Mail mail : mails(uids)) {
      // Changes come in any order, so only the mail itself shows whether it has left the folder.
      Optional<JsonNode> known =
          mail.listing() != null && !mail.removed()
              ? Optional.of(Json.parse(mail.listing()))
              : ask(
                  mail,
                  () ->
                      graph.get(
                          GraphClient.pathOf(mail.id())
                              + "?$select=parentFolderId,"
                              + String.join(",", FIELDS)));
      known.ifPresent(
          json ->
              envelopes.add(
                  new MailEnvelope(
                      mail.uid(),
                      large.contains(mail.uid())
                          ? FolderReader.PAGE_BYTES + 1
                          : FolderReader.PAGE_BYTES / 20,
                      json.hasNonNull("receivedDateTime")
                          ? Instant.parse(json.path("receivedDateTime").asText())
                          : now,
                      json.path("isRead").asBoolean(),
                      json.path("isDraft").asBoolean()
                          || !json.path("parentFolderId").asText(folderId).equals(folderId),
                      json.path("subject").asText(""))));
    }
    return envelopes;
  }

  @Override
  public Map<Long, byte[]> bodies(List<Long> uids) throws ProtocolException {
    fetched.keySet().retainAll(uids);
    for (GraphListing.Mail mail : mails(uids)) {
      Optional<byte[]> raw =
          fetched.containsKey(mail.uid())
              ? Optional.empty()
              : ask(mail, () -> graph.mime(mail.id(), SMALL + 1));
      if (raw.filter(bytes -> bytes.length > SMALL).isPresent()) {
        large.add(mail.uid());
        throw new Resized();
      }
      raw.filter(bytes -> bytes.length > 0).ifPresent(bytes -> fetched.put(mail.uid(), bytes));
    }
    Map<Long, byte[]> all = Map.copyOf(fetched);
    fetched.clear();
    return all;
  }

  @Override
  public byte[] start(long uid, long estimate, int most) throws ProtocolException {
    GraphListing.Mail mail = mails(List.of(uid)).get(0);
    large.remove(uid);
    return ask(mail, () -> graph.mime(mail.id(), most))
        .orElseThrow(() -> new CommandFailedException(whyNotGiven(uid)));
  }

  @Override
  public String whyNotGiven(long uid) {
    return requireNonNullElse(failures.remove(uid), FolderConnection.super.whyNotGiven(uid));
  }

  private interface Question<T> {
    T ask() throws IOException;
  }

  /** Gives nothing if Graph refuses this one mail. Throws if it may refuse all. */
  private <T> Optional<T> ask(GraphListing.Mail mail, Question<T> question)
      throws ProtocolException {
    String name =
        mail.listing() == null
            ? ""
            : " (" + Json.parse(mail.listing()).path("internetMessageId").asText() + ")";
    try {
      return Optional.of(question.ask());
    } catch (GraphRefusal e) {
      if (e.isOfMailbox()) {
        throw ofAccount(e);
      } else if (e.status() > 500) {
        throw new ConnectionException(e.getMessage() + name);
      } else if (e.status() == 404
          && (mail.removed() || mail.listedAt().plus(SURELY_GONE).isBefore(store.now()))) {
        gone.add(mail.uid());
      } else {
        failures.put(mail.uid(), "Graph does not give it" + name + ": " + e.getMessage());
      }
      return Optional.empty();
    } catch (IOException e) {
      throw new ConnectionException(Causes.describe(e) + name);
    }
  }

  private static ProtocolException ofAccount(IOException failure) {
    return new ProtocolException(Causes.describe(failure), failure);
  }

  @Override
  public void move(List<Long> uids, String folder) throws ProtocolException {
    try {
      byte[] target =
          Json.bytes(
              Json.object().put("destinationId", new GraphFolders(graph).idOf(folder, true)));
      for (GraphListing.Mail mail : mails(uids)) {
        graph.post(GraphClient.pathOf(mail.id()) + "/move", "application/json", target);
      }
    } catch (IOException e) {
      throw new CommandFailedException(Causes.describe(e));
    }
  }

  @Override
  public void requireMayMove() throws IOException {
    graph.requirePermissionTo("move");
  }
}
