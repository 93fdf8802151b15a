package waybill.account;

import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.settings.Settings;

/**
 * An OAuth2 client: by refresh token if it has one, and otherwise by client credentials.
 *
 * @param name the group of settings that it comes from
 */
public record OAuth(
    String name,
    URI tokenUrl,
    String clientId,
    String clientSecret,
    @Nullable String scope,
    @Nullable String refreshToken) {

  /** The group's client, if it has any of its settings. */
  public static Optional<OAuth> from(Settings group, @Nullable String defaultScope) {
    group.flag("allow-http"); // a setting of the group, with or without a client
    if (Stream.of("token-url", "client-id", "client-secret", "refresh-token")
        .allMatch(key -> group.optional(key).isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        new OAuth(
            group.name(""),
            Addresses.url(group, "token-url"),
            group.required("client-id"),
            group.required("client-secret"),
            group.optional("scope").orElse(defaultScope),
            group.optional("refresh-token").orElse(null)));
  }

  @Override
  public String toString() {
    return name;
  }
}
