package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.net.URLDecoder;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.journal.Call;
import waybill.testing.Receiver.Answer;

/**
 * One mailbox of Microsoft Graph, with the habits that its documentation and public reports
 * describe.
 */
public final class GraphMail extends Receiver {
  private static final String MAILBOX = "/v1.0/users/" + MailServer.ADDRESS;

  private record Stored(String raw, ObjectNode listed) {}

  private final Map<String, Stored> mails = new LinkedHashMap<>();
  private final List<String> changes = new ArrayList<>();
  private final Map<String, MimeMessage> drafts = new HashMap<>();
  private final Map<String, MimeMessage> sent = new LinkedHashMap<>();
  private final Set<String> folders = new TreeSet<>();
  private int era;

  public GraphMail(Clock clock) {
    super(clock);
  }

  /**
   * Has the world read, or send, through this mailbox. The group is {@code imap} or {@code smtp}.
   */
  public void serve(World world, String group) {
    Stream.of("host", "port", "security", "password")
        .forEach(key -> world.unset(group + "." + key));
    world.set(
        group + ".protocol",
        "graph",
        group + ".url",
        url(),
        group + ".token-url",
        url() + "/token",
        group + ".client-id",
        "waybill",
        group + ".client-secret",
        "secret-of-the-app");
    world.set(group + ".username", MailServer.ADDRESS);
  }

  /** Gives the mail's id. */
  public synchronized String deliver(String raw, Instant received, boolean read) {
    String id = "AAk/" + mails.size() + "+x=";
    MimeMessage mail = parse(raw.getBytes(UTF_8));
    try {
      mails.put(
          id,
          new Stored(
              raw,
              Json.object()
                  .put("id", id)
                  .put("subject", mail.getSubject())
                  .put("internetMessageId", mail.getMessageID())
                  .put("isRead", read)
                  .put("parentFolderId", "inbox")
                  .put("receivedDateTime", received.truncatedTo(ChronoUnit.SECONDS).toString())));
    } catch (MessagingException e) {
      throw new IllegalStateException(e);
    }
    changes.add(id);
    return id;
  }

  public synchronized void move(String id, String folder) {
    mails.get(id).listed.put("parentFolderId", folder);
    changes.add(id);
  }

  /** Makes all links expire. */
  public synchronized void reset() {
    era++;
  }

  public synchronized List<String> folderOfEach() {
    return mails.values().stream()
        .map(mail -> mail.listed.path("parentFolderId").asText())
        .toList();
  }

  public synchronized List<MimeMessage> sent() {
    return List.copyOf(sent.values());
  }

  public static Answer error(int status, String code) {
    return Answer.json(status, Map.of("error", Map.of("code", code, "message", "Sorry.")));
  }

  @Override
  public synchronized Answer normally(Call call) {
    if (call.path().equals("/token")) {
      return Answer.json(200, Map.of("access_token", "token-of-the-app", "expires_in", 3599));
    } else if (!"Bearer token-of-the-app".equals(call.header("Authorization"))
        || !call.header("Prefer").contains("ImmutableId")) {
      return error(401, "InvalidAuthenticationToken");
    } else if (!call.path().startsWith(MAILBOX + "/")) {
      return error(404, "ErrorInvalidUser");
    }
    String[] path = call.path().substring(MAILBOX.length() + 1).split("/", -1);
    if (path[0].equals("mailFolders")) {
      return path.length > 2 ? delta(call) : folder(call, path);
    } else if (path.length == 1) {
      drafts.put("draft" + drafts.size(), parse(Base64.getDecoder().decode(call.body())));
      return Answer.json(201, Map.of("id", "draft" + (drafts.size() - 1)));
    }
    return message(URLDecoder.decode(path[1], UTF_8), path.length > 2 ? path[2] : "", call);
  }

  private Answer folder(Call call, String[] path) {
    if (call.method().equals("POST")) {
      folders.add(call.json().path("displayName").asText());
      return Answer.json(201, Map.of("id", call.json().path("displayName")));
    }
    return Answer.json(
        200,
        path.length == 2
            ? Map.of("id", path[1])
            : Map.of(
                "value",
                folders.stream().map(name -> Map.of("id", name, "displayName", name)).toList()));
  }

  private Answer message(String id, String action, Call call) {
    if (drafts.containsKey(id)) {
      return action.isEmpty()
          ? Answer.json(200, Map.of("isDraft", !sent.containsKey(id)))
          : sent.putIfAbsent(id, drafts.get(id)) == null
              ? Answer.status(202)
              : error(400, "ErrorInvalidOperation");
    } else if (!mails.containsKey(id)) {
      return error(404, "ErrorItemNotFound");
    } else if (action.equals("move")) {
      move(id, call.json().path("destinationId").asText());
    }
    return action.equals("$value")
        ? new Answer(200, Map.of(), mails.get(id).raw)
        : Answer.json(200, mails.get(id).listed);
  }

  /** Pages of seven, each newest first. */
  private Answer delta(Call call) {
    String[] token = call.form().getOrDefault("$deltatoken", era + ".0").split("\\.", -1);
    if (Integer.parseInt(token[0]) != era) {
      return error(410, "SyncStateNotFound");
    }
    int from = Integer.parseInt(token[1]);
    int until = Math.min(changes.size(), from + 7);
    ObjectNode page =
        Json.object()
            .put(
                until < changes.size() ? "@odata.nextLink" : "@odata.deltaLink",
                url() + call.path() + "?$deltatoken=" + era + "." + until);
    ArrayNode value = page.putArray("value");
    for (String id : changes.subList(from, until)) {
      ObjectNode listed = mails.get(id).listed;
      value.insert(
          0,
          listed.path("parentFolderId").asText().equals("inbox")
              ? listed
              : Json.object().put("id", id).put("@removed", "deleted"));
    }
    return Answer.json(200, page);
  }

  private static MimeMessage parse(byte[] raw) {
    try {
      MimeMessage mail = new MimeMessage(null, new ByteArrayInputStream(raw));
      mail.removeHeader("Auto-Submitted");
      return mail;
    } catch (MessagingException e) {
      throw new IllegalStateException(e);
    }
  }
}
