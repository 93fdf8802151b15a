package waybill.connect.account;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.entity.UrlEncodedFormEntity;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.message.BasicNameValuePair;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.settings.Secrets;

/**
 * One client's token URL. The client's secret is sent in the form, or by HTTP Basic if the provider
 * refuses that.
 */
final class TokenEndpoint {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final long USUAL_SECONDS = 3600;

  /**
   * The provider's answer to a request for a token.
   *
   * @param refreshToken empty if the provider gave no new one
   */
  record Grant(String accessToken, Duration life, String refreshToken) {}

  private final OAuth client;
  private final NetworkSettings network;
  private final Secrets secrets;
  private boolean basic;

  TokenEndpoint(OAuth client, NetworkSettings network, Secrets secrets) {
    this.client = client;
    this.network = network;
    this.secrets = secrets;
  }

  /** Asks for an access token by the refresh token or, if that is null, by client credentials. */
  Grant ask(@Nullable String refreshToken) throws IOException {
    Optional.ofNullable(refreshToken).ifPresent(secrets::addToken);
    ShortCall reply = post(refreshToken, basic);
    if (refusesClient(reply)) {
      ShortCall other = post(refreshToken, !basic);
      if (!refusesClient(other)) {
        basic = !basic;
        reply = other;
      }
    }
    JsonNode json = Json.parseOrMissing(reply.body());
    String token = json.path("access_token").asText("");
    if (reply.status() != 200 || token.isEmpty()) {
      throw new IOException(
          "it answered %d %s %s"
              .formatted(
                  reply.status(),
                  json.path("error").asText("without a token"),
                  json.path("error_description").asText(""))
              .strip());
    }
    Grant grant =
        new Grant(
            token,
            Duration.ofSeconds(
                Math.min(json.path("expires_in").asLong(USUAL_SECONDS), 24 * USUAL_SECONDS)),
            json.path("refresh_token").asText(""));
    secrets.addToken(grant.accessToken());
    secrets.addToken(grant.refreshToken());
    return grant;
  }

  private static boolean refusesClient(ShortCall reply) {
    return Set.of(400, 401, 403).contains(reply.status())
        && !Json.parseOrMissing(reply.body())
            .path("error")
            .asText()
            .matches("invalid_(grant|scope)");
  }

  private ShortCall post(@Nullable String refreshToken, boolean asBasic) throws IOException {
    HttpPost request = new HttpPost(client.tokenUrl());
    request.setHeader("Accept", "application/json");
    List<NameValuePair> form = new ArrayList<>();
    form.add(
        new BasicNameValuePair(
            "grant_type", refreshToken == null ? "client_credentials" : "refresh_token"));
    if (refreshToken != null) {
      form.add(new BasicNameValuePair("refresh_token", refreshToken));
    }
    if (client.scope() != null) {
      form.add(new BasicNameValuePair("scope", client.scope()));
    }
    if (asBasic) {
      request.setHeader(
          "Authorization",
          secrets.basic(
              URLEncoder.encode(client.clientId(), UTF_8),
              URLEncoder.encode(client.clientSecret(), UTF_8)));
    } else {
      form.add(new BasicNameValuePair("client_id", client.clientId()));
      form.add(new BasicNameValuePair("client_secret", client.clientSecret()));
    }
    request.setEntity(new UrlEncodedFormEntity(form, UTF_8));
    return ShortCall.make(network, request, TIMEOUT);
  }
}
