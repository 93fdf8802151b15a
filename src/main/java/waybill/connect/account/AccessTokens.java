package waybill.connect.account;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.settings.Secrets;
import waybill.durable.queue.Store;

/** Access tokens, kept in memory and renewed before they expire. */
public final class AccessTokens {
  private static final Duration RENEW_BEFORE = Duration.ofMinutes(2);

  /** Token hosts whose refresh tokens stay valid after use, as Google's do. */
  private static final Set<String> NEVER_ROTATES = Set.of("oauth2.googleapis.com");

  /**
   * Thrown when a command does not use a refresh token, because it could not store the token that
   * the provider may give in its place.
   */
  static final class NotSpent extends ConnectionProbe.Unsure {
    NotSpent(OAuth client) {
      super(
          "only the service uses "
              + client.name()
              + "refresh-token, which may be good for one use");
    }
  }

  private final NetworkSettings network;
  private final Secrets secrets;
  private final Store store;
  private final boolean lasting;
  private final Map<OAuth, Session> sessions = new ConcurrentHashMap<>();
  private final Map<String, RefreshToken> refreshTokens = new ConcurrentHashMap<>();

  /**
   * Creates an empty cache of tokens.
   *
   * @param lasting false if the store's content is lost when this process ends
   */
  public AccessTokens(NetworkSettings network, Secrets secrets, Store store, boolean lasting) {
    this.network = network;
    this.secrets = secrets;
    this.store = store;
    this.lasting = lasting;
  }

  /** A token that is valid now. */
  public String get(OAuth client) throws IOException {
    if (!lasting
        && client.refreshToken() != null
        && !NEVER_ROTATES.contains(client.tokenUrl().getHost())) {
      throw new NotSpent(client);
    }
    try {
      return sessions.computeIfAbsent(client, Session::new).token();
    } catch (IOException | RuntimeException e) {
      throw new IOException(
          secrets.hide(
              "no access token from " + client.name() + "token-url: " + Causes.describe(e)));
    }
  }

  /** Notes that a server refused the token, so that the next one is new. */
  public void refused(OAuth client) {
    Optional.ofNullable(sessions.get(client)).ifPresent(Session::discard);
  }

  /**
   * Notes that a server forbade a call with this token, which may mean that it has expired. Gives
   * false if a new token has been tried already, and none has been accepted since.
   */
  public boolean renewOnce(OAuth client, String token) {
    return Optional.ofNullable(sessions.get(client))
        .filter(session -> session.renewOnce(token))
        .isPresent();
  }

  public void accepted(OAuth client, String token) {
    Optional.ofNullable(sessions.get(client)).ifPresent(session -> session.accepted(token));
  }

  private final class Session {
    private final TokenEndpoint endpoint;
    private final @Nullable RefreshToken refreshToken;
    private String token = "";
    private Instant renewedAt = Instant.MIN;
    private Instant renewAt = Instant.MIN;
    private volatile boolean renewedInVain;

    /**
     * Clients with the same client id and refresh token, such as IMAP and SMTP, share its state.
     */
    Session(OAuth client) {
      endpoint = new TokenEndpoint(client, network, secrets);
      String first = client.refreshToken();
      refreshToken =
          first == null
              ? null
              : refreshTokens.computeIfAbsent(
                  Digest.of(client.clientId(), first), id -> new RefreshToken(store, id, first));
    }

    synchronized void discard() {
      renewAt = Instant.MIN;
    }

    synchronized boolean renewOnce(String forbidden) {
      if (isCurrent(forbidden)) {
        if (renewedInVain) {
          return false;
        }
        renewedInVain = true;
        discard();
      }
      return true;
    }

    void accepted(String used) {
      if (renewedInVain && isCurrent(used)) {
        renewedInVain = false;
      }
    }

    private synchronized boolean isCurrent(String used) {
      return used.equals(token) && !renewAt.equals(Instant.MIN);
    }

    synchronized String token() throws IOException {
      Instant now = store.now();
      try {
        if (!now.isBefore(renewAt) || now.isBefore(renewedAt)) { // the clock may be set back
          TokenEndpoint.Grant grant =
              refreshToken == null ? endpoint.ask(null) : refreshToken.spend(endpoint);
          token = grant.accessToken();
          renewedAt = now;
          renewAt =
              now.plus(
                  Collections.max(
                      List.of(grant.life().minus(RENEW_BEFORE), grant.life().dividedBy(2))));
        }
        return token;
      } finally {
        if (refreshToken != null) {
          refreshToken.save();
        }
      }
    }
  }
}
