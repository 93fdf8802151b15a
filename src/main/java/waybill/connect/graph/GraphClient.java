package waybill.connect.graph;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.UrlText;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.AddressParser;
import waybill.connect.account.MailAccount;
import waybill.connect.account.NetworkSettings;
import waybill.connect.destination.Reply;
import waybill.connect.destination.RetryAfter;

/**
 * Makes requests to one mailbox, with immutable ids. A failure is an {@link IOException}, and an
 * error a {@link GraphRefusal}.
 */
public final class GraphClient {
  static final Pattern NO_MAILBOX =
      Pattern.compile(
          "ErrorInvalidUser|MailboxNotEnabledForRESTAPI|ErrorNonExistentMailbox|ResourceNotFound");

  /** Graph allows an app this many requests at once to a mailbox. */
  private static final int AT_ONCE = 4;

  private static final Duration USUAL_PAUSE = Duration.ofSeconds(30);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
  private static final int LONGEST_ERROR = 64 << 10;

  /** A reply that trickles in is cut off after this many timeouts. */
  private static final int TIMEOUTS_A_REQUEST = 4;

  private final MailAccount account;
  private final AccessTokens tokens;
  private final Pace pace;
  private final CloseableHttpClient http;

  /** What all requests to one mailbox share. */
  static final class Pace {
    private final Semaphore slots = new Semaphore(AT_ONCE, true);
    private volatile long pausedUntil = System.nanoTime();
  }

  GraphClient(MailAccount account, NetworkSettings network, AccessTokens tokens, Pace pace) {
    this.account = account;
    this.tokens = tokens;
    this.pace = pace;
    http = network.http(account.timeout(), account.timeout(), AT_ONCE).build();
  }

  /** The path of a mail, below the mailbox. */
  public static String pathOf(String mailId) {
    return "/messages/" + UrlText.encode(mailId);
  }

  /** Reads JSON from a path below the mailbox, or from a link that Graph has given. */
  public JsonNode get(String path) throws IOException {
    return json(new HttpUriRequestBase("GET", urlOf(path)));
  }

  public JsonNode post(String path, String type, byte[] body) throws IOException {
    HttpUriRequestBase request = new HttpUriRequestBase("POST", urlOf(path));
    request.setHeader("Content-Type", type);
    request.setEntity(new ByteArrayEntity(body, null));
    return json(request);
  }

  /** The first bytes of a mail, as MIME. */
  public byte[] mime(String mailId, int most) throws IOException {
    return send(new HttpUriRequestBase("GET", urlOf(pathOf(mailId) + "/$value")), most);
  }

  private JsonNode json(HttpUriRequestBase request) throws IOException {
    String text = new String(send(request, Json.LARGEST), UTF_8);
    JsonNode json =
        Json.parseOrMissing(text.isEmpty() && request.getMethod().equals("POST") ? "{}" : text);
    if (!json.isObject()) {
      throw new IOException("its answer is not JSON");
    }
    return json;
  }

  private URI urlOf(String path) throws IOException {
    URI graph = requireNonNull(account.graph());
    URI url =
        URI.create(
            path.startsWith("/")
                ? graph
                    + "/v1.0/users/"
                    + UrlText.encode(requireNonNull(account.username())).replace("%40", "@")
                    + path
                : path);
    if (!AddressParser.origin(url).equals(AddressParser.origin(graph))) {
      throw new IOException("it gave a link to another host, which does not get the token");
    }
    return url;
  }

  private byte[] send(HttpUriRequestBase request, int most) throws IOException {
    request.setHeader("Authorization", "Bearer " + account.secret(tokens));
    request.setHeader("Prefer", "IdType=\"ImmutableId\", odata.maxpagesize=200");
    pace.slots.acquireUninterruptibly();
    CompletableFuture<Boolean> late =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(
                true, account.timeout().toMillis() * TIMEOUTS_A_REQUEST, TimeUnit.MILLISECONDS);
    var unused =
        late.thenAccept(
            isLate -> {
              if (isLate) {
                request.cancel();
              }
            });
    try {
      long left = pace.pausedUntil - System.nanoTime();
      if (left > 0) {
        throw new GraphRefusal(
            "it has asked for a pause", 429, "", Duration.ofNanos(left).plusMillis(1));
      }
      return exchange(request, most);
    } finally {
      late.complete(false);
      pace.slots.release();
    }
  }

  /** Closing a response would read all of it, so the request is cancelled where there is more. */
  private byte[] exchange(HttpUriRequestBase request, int most) throws IOException {
    ClassicHttpResponse response = http.executeOpen(null, request, null);
    try {
      HttpEntity entity = response.getEntity();
      boolean good = response.getCode() / 100 == 2;
      int limit = good ? most : LONGEST_ERROR;
      byte[] body = entity == null ? new byte[0] : entity.getContent().readNBytes(limit);
      if (body.length < limit) {
        response.close();
      }
      if (!good) {
        throw refusal(response, body);
      }
      return body;
    } finally {
      request.cancel();
    }
  }

  private GraphRefusal refusal(ClassicHttpResponse response, byte[] body) {
    int status = response.getCode();
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(response.getHeaders())
        .forEach(header -> headers.put(header.getName(), header.getValue()));
    Duration asked =
        RetryAfter.of(new Reply(status, headers, body), Instant.now())
            .orElse(status == 429 ? USUAL_PAUSE : null);
    Duration pause = asked == null ? null : Collections.min(List.of(asked, LONGEST_PAUSE));
    if (pause != null) {
      pace.pausedUntil =
          Math.max(pace.pausedUntil - System.nanoTime(), pause.toNanos()) + System.nanoTime();
    } else if (status == 401 || status == 403) {
      account.failed(tokens); // a new token has the permissions of today
    }
    JsonNode error = Json.parseOrMissing(new String(body, UTF_8)).path("error");
    String code = error.path("code").asText();
    String answer =
        Causes.line(status + " " + code + " " + error.path("message").asText().replace(code, ""));
    return new GraphRefusal(
        NO_MAILBOX.matcher(code).matches()
            ? "it has no mailbox " + account.username() + " (" + answer + ")"
            : status == 403
                ? "the app lacks " + permissions() + " for this mailbox (" + answer + ")"
                : "it answered " + answer,
        status,
        code,
        pause);
  }

  private String permissions() {
    return account.protocol().equals("smtp")
        ? "the permission Mail.ReadWrite or Mail.Send"
        : "the permission Mail.Read, or Mail.ReadWrite to move mail,";
  }

  void close() {
    http.close(CloseMode.IMMEDIATE);
  }

  /**
   * Asks for that action on a mail that does not exist, which fails for a missing permission first.
   */
  public void requirePermissionTo(String action) throws IOException {
    try {
      post(pathOf("waybill-check") + "/" + action, "application/json", Json.bytes(Json.object()));
    } catch (GraphRefusal e) {
      if (e.isOfMailbox()) {
        throw e;
      }
    }
  }
}
