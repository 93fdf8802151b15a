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
import waybill.base.Tokens;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** One flow's webhook. It has two keys while its secret is being changed. */
record Hook(Signing signing, List<Hmac> keys) {
  private static final Duration TOLERANCE = Duration.ofMinutes(5);
  private static final Pattern CREDENTIAL =
      Pattern.compile(".*(signature|hmac|authoriz|secret|token|jwt|cookie|password).*");

  static Hook from(String kind, Settings group) {
    Signing signing = Signing.named(kind, group);
    group.required("secret");
    return new Hook(
        signing,
        Stream.of("secret", "old-secret")
            .flatMap(
                name -> group.parsed(name, "whsec_ and bytes in base64", signing::key).stream())
            .toList());
  }

  /**
   * Throws {@link HttpProblem} unless a signature fits the exact body, and its timestamp, if it has
   * one, is recent.
   */
  void verify(Delivery delivery, Instant now) {
    Signing.Claimed claimed = signing.claimed(delivery);
    boolean signed = false;
    for (Hmac key : keys) {
      byte[] mac = key.of(claimed.prefix(), delivery.body());
      String expected =
          claimed.inBase64()
              ? Base64.getEncoder().encodeToString(mac)
              : HexFormat.of().formatHex(mac);
      for (String given : claimed.signatures()) {
        signed |=
            Tokens.same(expected, claimed.inBase64() ? given : given.toLowerCase(Locale.ROOT));
      }
    }
    if (!signed) {
      throw new HttpProblem(401, "The signature does not fit the body and the secret.");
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
  ObjectNode plainHeaders(Delivery delivery, Secrets secrets) {
    ObjectNode headers = Json.object();
    delivery
        .headers()
        .forEach(
            (name, value) -> {
              boolean signs =
                  signing instanceof Signing.Plain plain && plain.header().equalsIgnoreCase(name);
              if (!signs && !Secrets.isSecretName(name) && !CREDENTIAL.matcher(name).matches()) {
                headers.put(name, secrets.hide(value));
              }
            });
    return headers;
  }
}
