package waybill.operate.auth;

import java.net.URI;
import java.util.Optional;
import waybill.base.settings.Settings;
import waybill.connect.account.Addresses;
import waybill.connect.account.Network;

/**
 * An OpenID Connect provider that approvers and console users sign in with.
 *
 * @param rolesClaim the claim of the ID token that lists a user's roles
 */
public record Sso(
    URI url,
    String clientId,
    String clientSecret,
    String rolesClaim,
    String operatorRole,
    String viewerRole,
    Network network) {
  public static Optional<Sso> from(Settings oidc, Network network) {
    if (!oidc.anySet()) {
      return Optional.empty();
    }
    return Optional.of(
        new Sso(
            Addresses.url(oidc, "url"),
            oidc.required("client-id"),
            oidc.required("client-secret"),
            oidc.optional("roles-claim").orElse("roles"),
            oidc.optional("operator-role").orElse(Access.OPERATOR),
            oidc.optional("viewer-role").orElse(Access.VIEWER),
            network));
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
