package waybill.operate.auth;

import java.net.URI;
import java.util.Optional;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.account.NetworkSettings;

/**
 * An OpenID Connect provider that approvers and console users sign in with.
 *
 * @param rolesClaim the claim of the ID token that lists a user's roles
 */
public record SsoProvider(
    URI url,
    String clientId,
    String clientSecret,
    String rolesClaim,
    String operatorRole,
    String viewerRole,
    NetworkSettings network) {
  public static Optional<SsoProvider> from(Settings oidc, NetworkSettings network) {
    if (!oidc.anySet()) {
      return Optional.empty();
    }
    return Optional.of(
        new SsoProvider(
            AddressParser.url(oidc, "url"),
            oidc.required("client-id"),
            oidc.required("client-secret"),
            oidc.optional("roles-claim").orElse("roles"),
            oidc.optional("operator-role").orElse(AccessRules.OPERATOR),
            oidc.optional("viewer-role").orElse(AccessRules.VIEWER),
            network));
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
