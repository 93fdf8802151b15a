package waybill.connect.account;

import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Settings;

/**
 * An OAuth2 client. It signs in by its refresh token if it has one, and otherwise by client
 * credentials.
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

  /** Reads the group's client. Returns nothing if the group has none of a client's settings. */
  public static Optional<OAuth> from(Settings group, @Nullable String defaultScope) {
    group.flag("allow-http"); // read it, so that it is a known setting even without a client
    if (Stream.of("token-url", "client-id", "client-secret", "refresh-token")
        .allMatch(key -> group.optional(key).isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        new OAuth(
            group.name(""),
            AddressParser.url(group, "token-url"),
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
