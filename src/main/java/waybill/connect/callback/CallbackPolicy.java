package waybill.connect.callback;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.webhook.Hmac;

/**
 * Where callbacks may go, and their signature by the Standard Webhooks specification.
 *
 * @param key null while no origin is configured
 */
public record CallbackPolicy(Set<String> origins, @Nullable Hmac key) {

  public static CallbackPolicy from(Settings group) {
    Set<String> origins = AddressParser.origins(group, "origins");
    if (!group.flag("allow-http")
        && !origins.stream().map(URI::create).allMatch(AddressParser::isPrivate)) {
      group.fault(
          "origins", "must start with https://, unless " + group.name("allow-http") + "=true");
    }
    if (!origins.isEmpty()) {
      group.required("secret");
    }
    return new CallbackPolicy(
        origins,
        group
            .parsed(
                "secret",
                "whsec_ and 24 or more bytes in base64",
                secret -> Hmac.ofStandardSecret(secret, 24))
            .orElse(null));
  }

  public boolean allows(URI url) {
    return origins.contains(AddressParser.origin(url));
  }

  Map<String, String> sign(String id, Instant now, byte[] body) {
    String timestamp = String.valueOf(now.getEpochSecond());
    byte[] mac = requireNonNull(key).of(id + "." + timestamp + ".", body);
    String signature = "v1," + Base64.getEncoder().encodeToString(mac);
    return Map.of("webhook-id", id, "webhook-timestamp", timestamp, "webhook-signature", signature);
  }
}
