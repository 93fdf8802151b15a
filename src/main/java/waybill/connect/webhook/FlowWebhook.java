package waybill.connect.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.RandomTokens;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** One flow's webhook. It has two keys while its secret is being changed. */
record FlowWebhook(SignatureScheme signing, List<Hmac> keys) {
  private static final Duration TOLERANCE = Duration.ofMinutes(5);
  private static final Pattern CREDENTIAL =
      Pattern.compile(".*(signature|hmac|authoriz|secret|token|jwt|cookie|password).*");

  static FlowWebhook from(String kind, Settings group) {
    SignatureScheme signing = SignatureScheme.named(kind, group);
    group.required("secret");
    return new FlowWebhook(
        signing,
        Stream.of("secret", "old-secret")
            .flatMap(
                name ->
                    group
                        .parsed(
                            name,
                            kind.equals("token")
                                ? "at least 16 letters, digits, - or _"
                                : "whsec_ and bytes in base64",
                            signing::key)
                        .stream())
            .toList());
  }

  /**
   * Throws {@link HttpProblem} unless a signature fits the exact body, and its timestamp, if it has
   * one, is recent.
   */
  void verify(WebhookRequest delivery, Instant now) {
    SignatureScheme.Claimed claimed = signing.claimed(delivery);
    boolean signed = false;
    for (Hmac key : keys) {
      byte[] mac = key.of(claimed.prefix(), delivery.body());
      String expected =
          claimed.inBase64()
              ? Base64.getEncoder().encodeToString(mac)
              : HexFormat.of().formatHex(mac);
      for (String given : claimed.signatures()) {
        signed |=
            RandomTokens.same(
                expected, claimed.inBase64() ? given : given.toLowerCase(Locale.ROOT));
      }
    }
    if (!signed) {
      throw new HttpProblem(
          401,
          signing instanceof SignatureScheme.Token
              ? "The secret in the URL is wrong."
              : "The signature does not fit the body and the secret.");
    }
    String time = claimed.timestamp();
    if (time != null
        && !(time.matches("\\d{1,18}")
            && Math.abs(Long.parseLong(time) - now.getEpochSecond()) <= TOLERANCE.toSeconds())) {
      throw new HttpProblem(
          401, "The signature's time is more than " + TOLERANCE.toMinutes() + " minutes from now.");
    }
  }

  /** The request's headers without those that prove who sent it. */
  ObjectNode plainHeaders(WebhookRequest delivery, Secrets secrets) {
    ObjectNode headers = Json.object();
    delivery
        .headers()
        .forEach(
            (name, value) -> {
              boolean signs =
                  signing instanceof SignatureScheme.Plain plain
                      && plain.header().equalsIgnoreCase(name);
              if (!signs && !Secrets.isSecretName(name) && !CREDENTIAL.matcher(name).matches()) {
                headers.put(name, secrets.hide(value));
              }
            });
    return headers;
  }
}
